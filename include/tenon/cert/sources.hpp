// What a certificate assumes of the nodes that no operand determines.
#pragma once

#include "tenon/ir/graph.hpp"
#include "tenon/verify/box.hpp"

namespace tenon::cert {

/// A float32 range for each element of one node. Every input needs one. A parameter or a constant without one is its
/// exact value, and with one is any value in the range, which must hold the stored one. Noise without one is [0, 1].
struct Source {
    NodeId node = 0;
    verify::Ends range;
};

using Sources = std::vector<Source>;

/// One source for each input, in argument order.
Sources input_sources(const Program& program, std::span<const verify::Ends> regions);

template <class Out, class... In, class... Xs>
    requires(std::same_as<typename In::shape, typename Xs::shape> && ...)
Sources input_sources(const Graph<Out(In...)>& graph, const verify::Box<Xs>&... regions) {
    return input_sources(graph.program(), std::vector<verify::Ends>{verify::Ends::of(regions)...});
}

/// `sources`, and each float32 parameter anywhere within `radius` of its value: a family of weights.
Sources with_parameters(Sources sources, const Program& program, double radius);

}  // namespace tenon::cert
