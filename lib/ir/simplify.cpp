// Removing the nodes that execution does not need.
#include <unordered_map>

#include "ir/node_key.hpp"
#include "ir/rewrite.hpp"
#include "tenon/ir/passes.hpp"
#include "tenon/ops/primitives/views.hpp"

namespace tenon::ir {
namespace {

/// For each node, the first one that has its value.
std::vector<NodeId> first_equals(const Program& program) {
    std::vector<NodeId> first;
    std::unordered_map<std::string, NodeId> known{program.nodes.size()};
    for (const Node& node : program.nodes) {
        const NodeId id = first.size();
        first.push_back(node.op.is<source::Input>() ? id
                        : node.op.is<prim::Alias, prim::Detach>()
                            ? first[node.parents[0]]
                            : known.try_emplace(key_of(node, pick(first, node.parents)), id).first->second);
    }
    return first;
}

}  // namespace

// Every Plan begins here, so each node that stays is copied only once.
Program simplify(const Program& program) {
    const std::vector<NodeId> first = first_equals(program);
    std::vector<bool> live(first.size());
    for (const NodeId output : program.outputs) live[first[output]] = true;
    for (NodeId id = first.size(); id-- > 0;) {
        if (!live[id]) continue;
        for (const NodeId parent : program.nodes[id].parents) live[first[parent]] = true;
    }

    Program result;
    result.nodes.reserve(program.inputs.size() + static_cast<std::size_t>(std::count(live.begin(), live.end(), true)));
    std::vector<NodeId> renamed(first.size());
    const auto keep = [&](NodeId id) {
        for (NodeId& parent : result.nodes.emplace_back(program.nodes[id]).parents) parent = renamed[first[parent]];
        live[id] = false;
        return renamed[id] = result.nodes.size() - 1;
    };
    for (const NodeId input : program.inputs) result.inputs.push_back(keep(input));
    for (NodeId id = 0; id < first.size(); ++id) {
        if (live[id]) keep(id);
    }
    for (const NodeId output : program.outputs) result.outputs.push_back(renamed[first[output]]);
    return result;
}

}  // namespace tenon::ir
