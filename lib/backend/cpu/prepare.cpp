// Expanding the primitives that normalise, and cutting deep products into their blocks.
#include "backend/cpu/prepare.hpp"

#include "ir/rewrite.hpp"
#include "tenon/ir/passes.hpp"
#include "tenon/ops/primitives.hpp"

namespace tenon::backend::cpu {
namespace {

/// Whether the profile runs the node as others. A reduction of one term is that term, added to zero if it is a sum.
bool expands(const Program& program, const Node& node, const Profile& profile) {
    const Kernel kernel = choose_kernel(node, profile);
    return kernel == Kernel::expansion ||
           (kernel == Kernel::reduction && program.nodes[node.parents[0]].type.dims.size() == node.type.dims.size());
}

Value expanded(const Node& node, const Value& x) {
    return prim::All::visit<Value>(node.op, [&]<class P>(const P& primitive) {
        if constexpr (prim::Expanding<P>) return primitive.expand(x);
        return dyn::reshape(std::same_as<P, prim::Sum> ? 0 + x : x, node.type.dims);
    });
}

/// Whether threads should share a product by its blocks of terms. In a weight's gradient those are the rows that each
/// thread wrote, so only the blocks' results pass between cores, which must be the smaller part.
bool is_deep(const Program& program, const Node& node, const Profile& profile, std::size_t threads) {
    constexpr std::size_t most_blocks = 32;
    if (threads == 1 || choose_kernel(node, profile) != Kernel::product || node.op.as<prim::Matmul>().transposed)
        return false;
    const Node& left = program.nodes[node.parents[0]];
    const Dims& right = program.nodes[node.parents[1]].type.dims;
    if (!left.op.is<prim::Permute>() || left.type.dims.rank != 2 || right.rank != 2) return false;
    const std::size_t block = profile.policy.across.block;
    const std::size_t blocks = right[0] / block;
    return right[0] % block == 0 && blocks >= threads && blocks <= most_blocks &&
           2 * blocks * node.type.dims.size() < left.type.dims.size() + right.size();
}

Value sum_of_blocks(const Value& a, const Value& b, std::size_t block) {
    const Value all = ir::block_products(a, b, block);
    const auto one = [&](std::size_t i) { return dyn::reshape(dyn::slice(all, 0, i, 1), all.dims().sub(1)); };
    Value total = one(0);
    for (std::size_t i = 1; i < all.dims()[0]; ++i) total = total + one(i);
    return total;
}

}  // namespace

Program prepare(const Program& program, const Profile& profile, std::size_t threads) {
    const auto changes = [&](const Node& node) {
        return expands(program, node, profile) || is_deep(program, node, profile, threads);
    };
    if (std::ranges::none_of(program.nodes, changes)) return ir::simplify(program);
    const Builder builder;
    const auto replace = [&](NodeId id, const std::vector<Value>& parents) {
        const Node& node = program.nodes[id];
        if (!changes(node)) return ir::copy_node(builder, node, parents);
        return node.op.is<prim::Matmul>() ? sum_of_blocks(parents[0], parents[1], profile.policy.across.block)
                                          : expanded(node, parents[0]);
    };
    return ir::simplify(builder.finish(
        ir::pick(ir::walk<Value>(program, ir::inputs_like(program, builder), replace), program.outputs)));
}

}  // namespace tenon::backend::cpu
