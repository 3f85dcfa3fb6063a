// Placing sums and maxima.
#include "backend/cpu/planner.hpp"

namespace tenon::backend::cpu {

bool Planner::place_deviations(NodeId id) {
    const Node& sum = program_->nodes[id];
    const Node& square = program_->nodes[sum.parents[0]];
    if (!awaits_sum_[sum.parents[0]] || !square.op.is<prim::Square>()) return false;
    const NodeId difference = square.parents[0];
    const std::vector<NodeId>& ends = program_->nodes[difference].parents;
    if (!chain_of_[difference] || !program_->nodes[difference].op.is<prim::Sub>() || !views_[ends[0]] ||
        !views_[ends[1]])
        return false;
    const Dims dims{sum.type.dims.size(), square.type.dims.size() / sum.type.dims.size(), 1};
    const View& rows = views_[ends[0]].value();
    const View& centres = views_[ends[1]].value();
    const std::optional<Layout> spread = centres.layout.reshaped(dims);
    if (sum.op.as<prim::Sum>().last != square.type.dims.rank || !rows.layout.is_dense() || !spread ||
        spread->strides[1] != 0 || !compact(*spread).is_dense() || compact(*spread).dims[0] != dims[0])
        return false;

    // The differences stay in their chain, which stores them only if something else needs that.
    --uses_[difference];
    views_[id] = allocate(id);
    fold(id, std::array{rows.with(Layout::dense(dims, rows.layout.offset)), centres.with(compact(*spread))}, true);
    return true;
}

std::vector<NodeId> Planner::factors_of(NodeId id) {
    if (!awaits_sum_[id] || views_[id]) return {id};
    const std::vector<NodeId>& parents = program_->nodes[id].parents;
    const auto is_whole = [&](NodeId parent) {
        if (chain_of_[parent]) return true;
        const Layout& layout = views_[parent].value().layout;
        return permuted(layout, order_of(layout)).is_dense();
    };
    // It is cheaper to store the product than two factors that nothing else reads.
    const auto is_fleeting = [&](NodeId parent) { return chain_of_[parent] && uses_[parent] == 1; };
    if (std::ranges::all_of(parents, is_whole) && std::ranges::count_if(parents, is_fleeting) < 2)
        return {parents.front(), parents.back()};
    join(id);
    return {id};
}

void Planner::place_reduction(NodeId id) {
    if (place_deviations(id)) return;
    const Node& node = program_->nodes[id];
    const bool sums = node.op.is<prim::Sum>();
    const auto axes_of = [](const auto& primitive) { return std::pair{primitive.first, primitive.last}; };
    const auto [first, last] = sums ? axes_of(node.op.as<prim::Sum>()) : axes_of(node.op.as<prim::Amax>());
    const Dims& dims = dims_of(node.parents[0]);
    const bool in_lanes = dims.size(last) == 1;
    const std::vector<NodeId> factors = factors_of(node.parents[0]);

    // The reduced axes are kept together, and innermost only if the order is the one in lanes.
    Dims order;
    Dims kept;
    std::size_t outer = 1;
    for (const std::size_t axis : order_of(view(factors[0]).layout)) {
        if (axis == first) {
            outer = permuted(Layout::dense(dims), order).dims.size(0, order.rank);
            order = order + Dims::iota(last).sub(first);
        } else if (axis < first || axis >= last) {
            order.push_back(axis);
            kept.push_back(axis < first ? axis : axis - (last - first));
        }
    }
    if (!in_lanes && outer == node.type.dims.size()) {
        order = Dims::iota(dims.rank);
        kept = Dims::iota(kept.rank);
        outer = dims.size(0, first);
    }
    std::vector<View> in;
    for (const NodeId factor : factors) {
        const View whole = arranged(factor, order);
        in.push_back(whole.with(
            Layout::dense({outer, dims.size(first, last), node.type.dims.size() / outer}, whole.layout.offset)));
    }
    views_[id] = allocate(id, dense_in(node.type.dims, kept));
    fold(id, in, in_lanes);
}

void Planner::fold(NodeId id, std::span<const View> in, bool in_lanes) {
    const Kernels& own = kernels(id);
    const Reducer& plain = program_->nodes[id].op.is<prim::Sum>() ? own.sum : own.amax;
    const Reducer& reducer = in.size() == 2 ? own.dot : plain;
    const Dims dims = in[0].layout.dims;
    const bool along_rows = dims[2] == 1;
    const ReduceKernel kernel = in.back().layout.dims != dims ? own.squared_deviations
                                : along_rows                  ? reducer.along_rows
                                : in_lanes                    ? reducer.down_columns_in_lanes
                                                              : reducer.down_columns;
    const std::size_t block = (in_lanes ? profile_.policy.along : profile_.policy.across).block;
    const BufferId out = views_[id].value().buffer;
    // Threads share the blocks of the order if there are few results, or if each then reads the rows that it wrote.
    const bool few_results = dims[0] * divide_up(dims[2], own.panel) < 2 * threads_;
    const bool own_rows = dims[0] == 1 && dims[1] >= block * threads_;
    if (threads_ == 1 || !(few_results || own_rows) || dims[1] <= block || dims.size() < 8 * parallel_cycles)
        return emit(reduce_step(own, kernel, along_rows, in, dims[1], out));

    // No sum of a block is -0, so the zero that begins their fold changes nothing.
    const View blocks = allocate(id, Layout::dense(dims.with(1, divide_up(dims[1], block))));
    emit(reduce_step(own, kernel, along_rows, in, block, blocks.buffer));
    emit(reduce_step(own, plain.down_columns_in_order, false, {&blocks, 1}, blocks.layout.dims[1], out));
}

}  // namespace tenon::backend::cpu
