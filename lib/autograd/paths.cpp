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

    std::vector<std::size_t> height(size());  // the longest way from an input
    for (NodeId id = 0; id < size(); ++id) {
        const Node& node = builder_.node(id);
        if (active_[id] || first_[id] != id || (through == Through::reals && !node.type.dtype.is_real())) continue;
        for (const NodeId parent : node.parents) {
            if (active_[first_[parent]]) height[id] = std::max(height[id], height[first_[parent]] + 1);
        }
        active_[id] = height[id] > 0;
    }
    list_inner(outputs, std::move(height));
}

// Node numbers follow the order in which a compiler evaluates arguments, and the order of a sweep is that of a
// gradient's sums. So it comes from the wiring alone: depth first, the highest operand first, and ties from the left.
void Paths::list_inner(std::span<const Value> outputs, std::vector<std::size_t> height) {
    for (const Value& output : outputs) {
        for (std::vector path{first_[output.id()]}; !path.empty() && height[path.back()] > 0;) {
            const std::vector<NodeId> operands = ir::pick(first_, builder_.node(path.back()).parents);
            const NodeId next = *std::ranges::max_element(operands, {}, [&](NodeId id) { return height[id]; });
            if (height[next] > 0) {
                path.push_back(next);
            } else {
                height[path.back()] = 0;
                inner_.push_back(path.back());
                path.pop_back();
            }
        }
    }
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
