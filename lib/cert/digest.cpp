// The digests of a certificate.
#include "cert/digest.hpp"

#include "cert/sources.hpp"
#include "verify/digest.hpp"

namespace tenon::cert {

Digests digests_of(const Program& program, const Sources& sources) {
    verify::Hash region;
    for (const auto& [node, ends] : sources) {
        region.add(std::to_string(node));
        region.add(ends.lower);
        region.add(ends.upper);
    }
    const auto [graph, weights] =
        verify::graph_digests(program, [&](NodeId id) { return range_of(sources, id) == nullptr; });
    return {graph, weights, region.hex()};
}

}  // namespace tenon::cert
