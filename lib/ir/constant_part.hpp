// Taking the constant part out of a graph that is still under construction.
#pragma once

#include <map>
#include <optional>

#include "ir/rewrite.hpp"

namespace tenon::ir {

/// The graph that returns `value`, unless that depends on an input.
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
