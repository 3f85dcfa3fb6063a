// Placing the nodes that only move elements.
#include "backend/cpu/planner.hpp"

namespace tenon::backend::cpu {
namespace {

constexpr std::size_t most_pieces = 64;

/// Whether the spans that two embeddings fill, neither of them empty, have nothing in common.
bool lie_apart(const Program& program, NodeId a, NodeId b) {
    const auto embed = [&](NodeId id) { return program.nodes[id].op.as<prim::Embed>(); };
    const auto ends_before = [&](NodeId first, NodeId second) {
        const std::size_t count = program.nodes[program.nodes[first].parents[0]].type.dims[embed(first).axis];
        return embed(first).start + (count - 1) * embed(first).step < embed(second).start;
    };
    return embed(a).axis == embed(b).axis && (ends_before(a, b) || ends_before(b, a));
}

}  // namespace

void Planner::place_copy(NodeId id) {
    const Node& node = program_->nodes[id];
    if (node.op.is<prim::Windows, prim::Overlap>()) return place_windows(id);
    if (node.op.is<prim::Gather, prim::Scatter>()) return place_indexing(id);
    const View first = view(node.parents[0]);
    const View whole = views_[id].emplace(allocate(id, dense_in(node.type.dims, order_of(first.layout))));
    const Dims& dims = first.layout.dims;
    const auto into = [&](const View& from, const prim::Slice& part) {
        return Transfer{from, part.view(whole.layout)};
    };
    std::array<Transfer, 2> transfers;
    if (node.op.is<prim::Embed>()) {
        transfers = {zeros(whole.layout), into(first, node.op.as<prim::Embed>().place(dims))};
    } else {
        const std::size_t axis = node.op.as<prim::Concat>().axis;
        transfers = {into(first, {{}, axis, 0, dims[axis]}),
                     into(view(node.parents[1]), {{}, axis, dims[axis], node.type.dims[axis] - dims[axis]})};
    }
    emit(move_step(kernels(id), transfers, whole));
}

void Planner::place_indexing(NodeId id) {
    const Node& node = program_->nodes[id];
    const bool scatters = node.op.is<prim::Scatter>();
    const std::size_t axis =
        scatters ? node.op.as<prim::Scatter>().shared_axes : node.op.as<prim::Gather>().shared_axes;
    const Dims& table = dims_of(scatters ? id : node.parents[0]);
    const View indices = dense(node.parents[1]);
    const BufferId token = new_buffer(1, constant_[node.parents[1]]);
    emit(check_step(indices, table[axis], token));
    const View from = dense(node.parents[0]);
    emit(index_step(kernels(id), {scatters, indices, token, table.size(0, axis), table[axis], table.size(axis + 1)},
                    from, views_[id].emplace(allocate(id)), threads_));
}

void Planner::find_mosaics() {
    const auto pieces_of = [&](NodeId id) {
        const Node& node = program_->nodes[id];
        if (uses_[id] == 1 && mosaics_.contains(id)) return mosaics_[id];
        const bool is_piece = uses_[id] == 1 && node.op.is<prim::Embed>() && dims_of(node.parents[0]).size() > 0 &&
                              choose_kernel(node, profile_) == Kernel::copy;
        return is_piece ? std::vector{id} : std::vector<NodeId>{};
    };
    for (NodeId id = 0; id < program_->nodes.size(); ++id) {
        const Node& node = program_->nodes[id];
        if (!node.op.is<prim::Add>() || choose_kernel(node, profile_) != Kernel::map) continue;
        std::vector<NodeId> pieces = pieces_of(node.parents[0]);
        const std::vector<NodeId> more = pieces_of(node.parents[1]);
        const auto is_apart = [&](NodeId a) {
            return std::ranges::all_of(more, [&](NodeId b) { return lie_apart(*program_, a, b); });
        };
        if (pieces.empty() || more.empty() || pieces.size() + more.size() > most_pieces ||
            !std::ranges::all_of(pieces, is_apart))
            continue;
        pieces.insert(pieces.end(), more.begin(), more.end());
        mosaics_[id] = std::move(pieces);
        for (const NodeId part : node.parents) mosaics_[part].clear();
    }
}

/// Each piece is added to zeros, as in the graph, where -0 becomes 0.
void Planner::place_mosaic(NodeId id, const std::vector<NodeId>& pieces) {
    if (pieces.empty()) return;
    const Dims order = order_of(view(program_->nodes[pieces[0]].parents[0]).layout);
    const View whole = views_[id].emplace(allocate(id, dense_in(dims_of(id), order)));
    std::vector transfers{zeros(whole.layout)};
    for (const NodeId piece : pieces) {
        const View from = arranged(program_->nodes[piece].parents[0], order);
        transfers.push_back(
            {from, program_->nodes[piece].op.as<prim::Embed>().place(from.layout.dims).view(whole.layout), true});
    }
    emit(move_step(kernels(id), transfers, whole));
}

}  // namespace tenon::backend::cpu
