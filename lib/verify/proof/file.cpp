// The file format of proofs: six lines of text, and then the tree.
#include "verify/proof/file.hpp"

#include <fmt/core.h>

#include "tenon/files/bytes.hpp"
#include "verify/digest.hpp"
#include "verify/proof/goal.hpp"

namespace tenon::verify {
namespace {

constexpr std::string_view format_name = "tenon-proof";
constexpr std::size_t header_limit = 512;

std::string header_of(const Proof& proof) {
    return fmt::format("{} {}\nsemantics {}\nsplits {}\ngraph {}\nweights {}\nproperty {}\n", format_name,
                       Proof::format_version, proof.semantics == Semantics::real ? "real" : "binary32",
                       proof.splits_neurons ? "neurons" : "inputs", proof.graph, proof.weights, proof.property);
}

}  // namespace

Proof blank_proof(const Program& program, const Property& property) {
    Hash hash;
    for (const Region& region : property.regions) {
        hash.add(region.box.lower);
        hash.add(region.box.upper);
        std::string cases;
        for (const std::vector<Constraint>& constraints : region.cases) {
            for (const Constraint& constraint : constraints) {
                cases += sum_text(constraint);
                cases += fmt::format("{} {};", constraint.strict ? "<" : "<=", constraint.limit.exact);
            }
            cases += '\n';
        }
        hash.add(cases);
    }
    const auto [graph, weights] = graph_digests(program, [](NodeId /*id*/) { return true; });
    return {.graph = graph, .weights = weights, .property = hash.hex(), .tree = {}};
}

void Proof::save(const Path& path) const { files::write_bytes(path, header_of(*this) + tree); }

Proof Proof::load(const Path& path) {
    Proof proof;
    proof.tree = files::read_bytes(path, size_limit + header_limit);
    std::string_view rest = std::string_view{proof.tree}.substr(0, header_limit);
    const auto field = [&](std::string_view name) {
        const std::size_t end = rest.find('\n');
        if (end == std::string_view::npos || !rest.starts_with(std::string{name} + ' '))
            fail(fmt::format("{}: it is not a Tenon proof: it lacks the line '{}'", path.text, name));
        return std::string{std::exchange(rest, rest.substr(end + 1)).substr(name.size() + 1, end - name.size() - 1)};
    };
    if (field(format_name) != std::to_string(format_version))
        fail(fmt::format("{}: its format version is not {}, which this release reads", path.text, format_version));
    proof.semantics = field("semantics") == "real" ? Semantics::real : Semantics::binary32;
    proof.splits_neurons = field("splits") == "neurons";
    proof.graph = field("graph");
    proof.weights = field("weights");
    proof.property = field("property");
    const std::string header = header_of(proof);
    if (!proof.tree.starts_with(header))
        fail(path.text + ": it names semantics or splits that this release does not know");
    proof.tree.erase(0, header.size());
    return proof;
}

bool Proof::is_in(const Path& path) {
    return files::read_contents(path, size_limit + header_limit).bytes.starts_with(format_name);
}

}  // namespace tenon::verify
