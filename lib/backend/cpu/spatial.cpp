// Placing convolutions and windows.
#include "backend/cpu/planner.hpp"

namespace tenon::backend::cpu {
namespace {

/// With fewer channels than this in a result, most lanes over them would be idle.
constexpr std::size_t least_channels = 8;

/// Positions of a window whose sources, through one tap, lie evenly along an axis.
struct Run {
    std::size_t position;
    std::size_t source;
    std::size_t count;
};

/// In the order of the positions. Those that see zero are left out.
std::vector<Run> runs_of(const Slide& slide, std::size_t tap, std::size_t length, prim::Outside outside) {
    const auto [first, last] = slide.inside(tap, length);
    std::vector<Run> runs;
    for (std::size_t position = 0; position < slide.positions(length); ++position) {
        if (position == first && first < last) {
            runs.push_back({first, slide.source(first, tap), last - first});
            position = last - 1;
        } else if (outside == prim::Outside::nearest) {
            runs.push_back({position, slide.nearest(position, tap, length), 1});
        }
    }
    return runs;
}

/// Part of the last two axes.
Layout patch(const Layout& planes, const prim::Slice& rows, const prim::Slice& columns) {
    const auto on = [](prim::Slice slice, std::size_t axis) {
        slice.axis = axis;
        return slice;
    };
    const std::size_t rank = planes.dims.rank;
    return on(columns, rank - 1).view(on(rows, rank - 2).view(planes));
}

/// One tap of [..., taps, rows, columns].
Layout tap_of(const Layout& taps, std::size_t tap) {
    const std::size_t axis = taps.dims.rank - 3;
    return {taps.dims.sub(0, axis) + taps.dims.sub(axis + 1), taps.strides.sub(0, axis) + taps.strides.sub(axis + 1),
            taps.offset + tap * taps.strides[axis]};
}

/// The order of planes, with an axis of taps outside the rows and columns.
Dims with_taps(const Dims& order) {
    const std::size_t axis = order.rank - 2;
    Dims result;
    bool placed = false;
    for (const std::size_t own : order) {
        if (own >= axis && !std::exchange(placed, true)) result.push_back(axis);
        result.push_back(own < axis ? own : own + 1);
    }
    return result;
}

bool pads(const Window& window) {
    return window.rows.before + window.rows.after + window.columns.before + window.columns.after > 0;
}

}  // namespace

void Planner::place_windows(NodeId id) {
    const Node& node = program_->nodes[id];
    const bool adds = node.op.is<prim::Overlap>();
    const prim::Windowed op = adds ? prim::Windowed{node.op.as<prim::Overlap>()} : node.op.as<prim::Windows>();
    const View from = view(node.parents[0]);
    const View to = views_[id].emplace(allocate(
        id, dense_in(node.type.dims, adds ? order_of(tap_of(from.layout, 0)) : with_taps(order_of(from.layout)))));
    const Layout& planes = adds ? to.layout : from.layout;
    const Window& window = op.window;

    std::vector<Transfer> transfers;
    if (adds) transfers.push_back(zeros(planes));
    for (std::size_t tap = 0; tap < window.taps(); ++tap) {
        const Layout seen = tap_of(adds ? from.layout : to.layout, tap);
        if (!adds && op.outside == prim::Outside::zero && pads(window)) transfers.push_back(zeros(seen));
        const auto across = runs_of(window.columns, tap % window.columns.taps, planes.dims.back(), op.outside);
        for (const Run& down :
             runs_of(window.rows, tap / window.columns.taps, planes.dims[planes.dims.rank - 2], op.outside)) {
            for (const Run& run : across) {
                const Layout sources = patch(planes, {{}, 0, down.source, down.count, window.rows.stride},
                                             {{}, 0, run.source, run.count, window.columns.stride});
                const Layout positions =
                    patch(seen, {{}, 0, down.position, down.count}, {{}, 0, run.position, run.count});
                transfers.push_back(adds ? Transfer{from.with(positions), sources, true}
                                         : Transfer{from.with(sources), positions});
            }
        }
    }
    emit(move_step(kernels(id), transfers, to));
}

void Planner::place_convolution(NodeId id) {
    const Node& node = program_->nodes[id];
    const auto conv = node.op.as<prim::Conv>();
    const Dims& dims = node.type.dims;
    const prim::Conv::Sizes sizes = conv.sizes(dims_of(node.parents[0]), dims_of(node.parents[1]));
    const bool depthwise = conv.groups > 1 && sizes.in == 1 && sizes.out == 1;
    if ((conv.groups > 1 && !depthwise) || dims[conv.form == prim::Conv::weights ? 0 : dims.rank - 3] < least_channels)
        return place_unfolding(id, conv);
    if (conv.form == prim::Conv::forward) return open_product(id);

    const NodeId second = node.parents[1];
    const Dims& planes = dims_of(second);
    const View flat = reshaped(second, planes.sub(0, planes.rank - 2) + Dims{planes.size(planes.rank - 2)});
    if (conv.form == prim::Conv::transposed) {
        const Right filters =
            right_operand(second, flat.with(permuted(flat.layout, depthwise ? Dims{2, 1, 0} : Dims{2, 0, 1})));
        const View y = depthwise ? arranged(node.parents[0], channels_last(dims.rank)) : view(node.parents[0]);
        emit(transposed_conv_step(kernels(id), conv.window, y, filters,
                                  views_[id].emplace(allocate(id, dense_in(dims, channels_last(dims.rank)))),
                                  depthwise));
        return;
    }
    const std::size_t axis = flat.layout.dims.rank - 2;
    const Right y = right_operand(second, flat.with(permuted(flat.layout, Dims::iota(axis) + Dims{axis + 1, axis})));
    const View x = padded(node.parents[0], conv.window, depthwise);
    // Rows of a register tile that lie side by side in x share its cache lines.
    const Dims order = x.layout.strides[axis] == 1 ? Dims{2, 3, 1, 0} : Dims{1, 2, 3, 0};
    emit(weights_conv_step(kernels(id), conv.window, x, y, views_[id].emplace(allocate(id, dense_in(dims, order))),
                           threads_));
}

std::unique_ptr<Step> Planner::convolution(NodeId head, const Terms& terms) {
    const Node& node = program_->nodes[head];
    const Window window = node.op.as<prim::Conv>().window;
    const bool depthwise = node.op.as<prim::Conv>().groups > 1;
    const Dims& dims = dims_of(node.parents[1]);
    const View w = reshaped(node.parents[1], {dims[0], dims.size(1)});
    const Right right = right_operand(node.parents[1], w.with(permuted(w.layout, {1, 0})));
    return product_step(kernels(head), windows_of(padded(node.parents[0], window, depthwise), window, depthwise), right,
                        terms, threads_);
}

void Planner::place_unfolding(NodeId id, const prim::Conv& conv) {
    const Node& node = program_->nodes[id];
    const View a = dense(node.parents[0]);
    const View b = dense(node.parents[1]);
    const View result = views_[id].emplace(allocate(id));
    emit(unfolding_conv_step(kernels(id), conv, a, b, result, threads_));
    if (conv.form != prim::Conv::weights) return;
    const Dims groups{conv.groups, node.type.dims[0] / conv.groups, node.type.dims.size(1)};
    emit(move_step(kernels(id), std::array{Transfer{result.with(dense_in(groups, {0, 2, 1})), Layout::dense(groups)}},
                   views_[id].emplace(allocate(id))));
}

View Planner::padded(NodeId id, const Window& window, bool depthwise) {
    const View from = view(id);
    const Dims order = depthwise ? channels_last(from.layout.dims.rank) : order_of(from.layout);
    if (!pads(window)) return depthwise ? arranged(id, order) : from;
    const Slide& rows = window.rows;
    const Slide& columns = window.columns;
    const auto key = [&](NodeId of) {
        return std::array<std::size_t, 6>{
            of, rows.before, rows.after, columns.before, columns.after, depthwise ? 1U : 0U};
    };
    // Some images of a batch that is padded already.
    if (const Node& node = program_->nodes[id]; node.op.is<prim::Slice>() && padded_.contains(key(node.parents[0])) &&
                                                node.op.as<prim::Slice>().axis + 3 < from.layout.dims.rank) {
        const View& all = padded_[key(node.parents[0])];
        return all.with(node.op.as<prim::Slice>().view(all.layout));
    }
    const auto [entry, fresh] = padded_.try_emplace(key(id));
    View& to = entry->second;
    if (!fresh) return to;
    const std::size_t axis = from.layout.dims.rank - 2;
    const std::size_t height = from.layout.dims[axis];
    const std::size_t width = from.layout.dims.back();
    const Dims dims =
        from.layout.dims.sub(0, axis) + Dims{rows.before + height + rows.after, columns.before + width + columns.after};
    to = allocate(id, dense_in(dims, order));
    const Layout inside = patch(to.layout, {{}, 0, rows.before, height}, {{}, 0, columns.before, width});
    emit(move_step(kernels(id), std::array{zeros(to.layout), Transfer{from, inside}}, to));
    return to;
}

}  // namespace tenon::backend::cpu
