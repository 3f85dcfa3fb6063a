// The part of a graph that depends on no input.
#pragma once

#include <map>
#include <optional>

#include "ir/rewrite.hpp"

namespace tenon::ir {

/// For each node, whether it depends on an input.
inline std::vector<bool> varying(const Program& program) {
    std::vector<bool> varies;
    for (const Node& node : program.nodes) {
        varies.push_back(node.op.is<source::Input>() ||
                         std::ranges::any_of(node.parents, [&](NodeId parent) { return varies[parent]; }));
    }
    return varies;
}

/// The graph that returns `value`, whose own may still be under construction, unless it depends on an input.
inline std::optional<Program> constant_part(const Value& value) {
    const Builder& whole = value.builder();
    std::map<NodeId, Value> copies{{value.id(), {}}};
    for (auto at = copies.end(); at != copies.begin();) {
        const Node& node = whole.node((--at)->first);
        if (node.op.is<source::Input>()) return std::nullopt;
        for (const NodeId parent : node.parents) copies.try_emplace(parent);
    }
    const Builder part;
    for (auto& [id, copy] : copies) {
        std::vector<Value> parents;
        for (const NodeId parent : whole.node(id).parents) parents.push_back(copies.at(parent));
        copy = copy_node(part, whole.node(id), parents);
    }
    return part.finish(std::array{copies.at(value.id())});
}

}  // namespace tenon::ir
