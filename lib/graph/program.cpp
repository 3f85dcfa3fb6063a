// Queries on a finished graph.
#include "tenon/graph/program.hpp"

#include <fmt/core.h>

namespace tenon {

std::string Program::label(NodeId id) const {
    const Node& node = nodes[id];
    return fmt::format("node {} ('{}'{}{})", id, node.op.name(), node.name.empty() ? "" : " ", node.name);
}

std::vector<std::size_t> Program::use_counts() const {
    std::vector<std::size_t> counts(nodes.size());
    for (const Node& node : nodes) {
        for (const NodeId parent : node.parents) ++counts[parent];
    }
    for (const NodeId output : outputs) ++counts[output];
    return counts;
}

}  // namespace tenon
