// Calling one graph inside another, for one sample or for a batch.
#include "ir/rewrite.hpp"
#include "tenon/ir/passes.hpp"
#include "tenon/ops/primitives.hpp"

namespace tenon::ir {
namespace {

/// What is repeated along each sample's last axis, as a channel's bias is, is repeated over the batch by the same node.
/// Its gradient then sums each sample first, while that is at hand.
Value stretched_at_once(const prim::Batch& operands, std::size_t i) {
    const Value& x = operands.in[i];
    if (operands.mapped[i] || !x.node().op.is<prim::Broadcast>()) return operands.stretched(i);
    const Value source = x.builder()[x.node().parents[0]];
    if (source.rank() == 0 || source.dims().back() != 1) return operands.stretched(i);
    return dyn::broadcast_to(source, Dims{operands.size} + x.dims());
}

Value batch_node(const Op& op, const prim::Batch& operands) {
    return prim::All::visit<Value>(op, [&]<class P>(const P& primitive) {
        if constexpr (requires { primitive.batch(operands); }) {
            return primitive.batch(operands);
        } else {
            std::vector<Value> stretched;
            for (std::size_t i = 0; i < P::arity; ++i) stretched.push_back(stretched_at_once(operands, i));
            if constexpr (prim::Pointwise<P>) {
                return dyn::apply(primitive, stretched);
            } else {
                return dyn::apply(primitive.batched(operands.size), stretched);
            }
        }
    });
}

/// Checks the arguments, which may have the `leading` axes in front.
void require_arguments(const Program& program, const Builder& builder, std::span<const Value> arguments,
                       const Dims& leading) {
    for (std::size_t i = 0; i < std::min(arguments.size(), program.inputs.size()); ++i) {
        Type wanted = program.nodes[program.inputs[i]].type;
        if (arguments[i].rank() > wanted.dims.rank) wanted.dims = leading + wanted.dims;
        builder.require_own(arguments[i]);
        require_type(arguments[i].type(), wanted, "argument " + std::to_string(i));
    }
}

}  // namespace

std::vector<Value> call(const Program& program, const Builder& builder, std::span<const Value> arguments) {
    require_arguments(program, builder, arguments, {});
    const auto copy = [&](NodeId id, const std::vector<Value>& parents) {
        return copy_node(builder, program.nodes[id], parents);
    };
    return pick(walk(program, arguments, copy), program.outputs);
}

std::vector<Value> call_batched(const Program& program, const Builder& builder, std::span<const Value> arguments,
                                std::size_t size) {
    require_arguments(program, builder, arguments, {size});
    const auto operands_of = [&](const std::vector<NodeId>& ids, const std::vector<Value>& values) {
        prim::Batch operands{values, {}, size};
        for (std::size_t i = 0; i < ids.size(); ++i)
            operands.mapped.push_back(values[i].rank() > program.nodes[ids[i]].type.dims.rank);
        return operands;
    };
    const std::vector<Value> table = walk(program, arguments, [&](NodeId id, const std::vector<Value>& parents) {
        const Node& node = program.nodes[id];
        const prim::Batch operands = operands_of(node.parents, parents);
        const bool shared = std::ranges::none_of(operands.mapped, std::identity{});
        return shared ? copy_node(builder, node, parents) : batch_node(node.op, operands);
    });

    std::vector<Value> results = pick(table, program.outputs);
    const prim::Batch returned = operands_of(program.outputs, results);
    for (std::size_t i = 0; i < results.size(); ++i) results[i] = returned.stretched(i);
    return results;
}

Program batch(const Program& program, std::size_t size) {
    const Builder builder;
    return builder.finish(call_batched(program, builder, inputs_like(program, builder, {size}), size));
}

}  // namespace tenon::ir
