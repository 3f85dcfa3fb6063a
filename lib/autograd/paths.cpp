// Finding repeated nodes, and the paths between inputs and outputs.
#include "autograd/paths.hpp"

#include <range/v3/range/conversion.hpp>
#include <range/v3/view/transform.hpp>
#include <unordered_map>

#include "ir/node_key.hpp"
#include "ir/rewrite.hpp"
#include "tenon/ops/functions/arithmetic.hpp"
#include "tenon/ops/primitives/views.hpp"

namespace tenon::autograd {

Paths::Paths(std::span<const Value> outputs, std::span<const Value> inputs, std::span<const Value> others,
             Through through)
    : builder_{outputs[0].builder()} {
    for (const auto values : {outputs, inputs, others}) {
        for (const Value& value : values) {
            builder_.require_own(value);
            first_.resize(std::max(size(), value.id() + 1));
        }
    }
    active_.resize(size());
    for (const Value& input : inputs) {
        if (!input.dtype().is_real()) fail("there is no derivative with respect to " + to_string(input.type()));
        active_[input.id()] = true;
    }
    find_repeats();

    std::vector<NodeId> reached;
    for (NodeId id = 0; id < size(); ++id) {
        const Node& node = builder_.node(id);
        if (active_[id] || first_[id] != id || (through == Through::reals && !node.type.dtype.is_real())) continue;
        active_[id] = std::ranges::any_of(node.parents, [&](NodeId parent) { return active_[first_[parent]]; });
        if (active_[id]) reached.push_back(id);
    }
    std::vector<bool> needed(size());
    for (const Value& output : outputs) needed[first_[output.id()]] = true;
    for (auto id = reached.rbegin(); id != reached.rend(); ++id) {
        if (!needed[*id]) continue;
        for (const NodeId parent : builder_.node(*id).parents) needed[first_[parent]] = true;
        inner_.push_back(*id);
    }
    std::ranges::reverse(inner_);
}

void Paths::find_repeats() {
    std::unordered_map<std::string, NodeId> known;
    for (NodeId id = 0; id < size(); ++id) {
        const Node& node = builder_.node(id);
        const bool unique = active_[id] || node.op.is<source::Input, source::Parameter, prim::Alias>();
        first_[id] =
            unique ? id : known.try_emplace(ir::key_of(node, ir::pick(first_, node.parents)), id).first->second;
    }
}

std::vector<Value> Paths::parents(NodeId id) const {
    return builder_.node(id).parents |
           ranges::views::transform([&](NodeId parent) { return first(builder_[parent]); }) | ranges::to_vector;
}

}  // namespace tenon::autograd
