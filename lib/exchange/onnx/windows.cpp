// ONNX's convolutions and pools, over one or two axes.
#include <fmt/core.h>

#include "exchange/onnx/call.hpp"
#include "tenon/ops/functions.hpp"
#include "tenon/ops/primitives/conv.hpp"
#include "tenon/ops/primitives/reductions.hpp"

namespace tenon::onnx {
namespace {

constexpr std::size_t window_limit = std::size_t{1} << 16;

/// The window attributes of a node. One spatial axis is taken as the columns of an image with one row.
class Geometry {
public:
    Geometry(Call& call, const Dims& kernel)
        : call_{call}, axes_{call.real(0).rank() - 2}, auto_pad_{call.text("auto_pad", "NOTSET")} {
        if (axes_ != 1 && axes_ != 2) fail("only one or two spatial axes are supported");
        if (auto_pad_ != "NOTSET" && auto_pad_ != "VALID" && !same())
            fail("the padding '" + auto_pad_ + "' is not supported");
        x = planar(call.real(0));
        const Dims taps =
            list("kernel_shape", 1, kernel.rank == axes_ ? Dims::filled(2 - axes_, 1) + kernel : Dims{0, 0});
        const Dims strides = list("strides", 1, {1, 1});
        const Dims dilations = list("dilations", 1, {1, 1});
        const Ints pads = call.find<Ints>("pads").value_or(Ints(2 * axes_));
        if (pads.size() != 2 * axes_) fail(fmt::format("it needs {} pads", 2 * axes_));
        for (std::size_t axis = 2 - axes_; axis < 2; ++axis) {
            const std::size_t listed = axis + axes_ - 2;
            if (taps[axis] == 0 || strides[axis] == 0 || dilations[axis] == 0) fail(std::string{window_is_empty.text});
            slide(axis) = {taps[axis], strides[axis], dilations[axis], length_of(pads[listed]),
                           length_of(pads[axes_ + listed])};
            if (std::max({slide(axis).span(), slide(axis).before, slide(axis).after}) > window_limit)
                fail(fmt::format("its window or its padding is longer than the limit of {}", window_limit));
        }
    }

    Value x;
    Window window;

    Slide& slide(std::size_t axis) { return axis == 0 ? window.rows : window.columns; }
    std::size_t length(std::size_t axis) const { return x.dims()[2 + axis]; }
    bool same() const { return auto_pad_ == "SAME_UPPER" || auto_pad_ == "SAME_LOWER"; }

    /// An attribute with an entry for each spatial axis, as two entries.
    Dims list(const std::string& name, std::size_t filler, const Dims& otherwise) {
        const auto found = call_.find<Ints>(name);
        if (found && found->size() != axes_) fail(fmt::format("its '{}' needs {} entries", name, axes_));
        return found ? Dims::filled(2 - axes_, filler) + dims_of(*found) : otherwise;
    }

    void share_padding(std::size_t axis, std::size_t total) {
        slide(axis).before = auto_pad_ == "SAME_UPPER" ? total / 2 : total - total / 2;
        slide(axis).after = total - slide(axis).before;
    }

    /// Pads so that the result has ceil(length / stride) entries, if the node asks for that.
    void pad_to_same() {
        for (std::size_t axis = 0; axis < 2 && same(); ++axis) {
            const std::size_t covered =
                (length(axis) - 1) / slide(axis).stride * slide(axis).stride + slide(axis).span();
            // Runtimes disagree on where the windows then lie.
            if (covered + 1 < length(axis))
                fail("automatic padding with a stride that skips the last elements is not supported");
            share_padding(axis, covered - std::min(covered, length(axis)));
        }
    }

    Value planar(const Value& v) const {
        return axes_ == 2 ? v : dyn::reshape(v, v.dims().sub(0, 2) + Dims{1} + v.dims().sub(2));
    }
    Value restored(const Value& y) const {
        return axes_ == 2 ? y : dyn::reshape(y, y.dims().sub(0, 2) + y.dims().sub(3));
    }

private:
    Call& call_;
    std::size_t axes_;
    std::string auto_pad_;
};

Value convolve(Call& call, const Geometry& geometry, prim::Conv::Form form, const Dims& image) {
    const prim::Conv conv{{}, form, geometry.window, length_of(call.integer("group", 1)), image[0], image[1]};
    const Value y = dyn::apply(conv, {geometry.x, geometry.planar(call.real(1))});
    return geometry.restored(call.has(2) ? y + stretch(dyn::reshape(call.real(2), {y.dims()[1], 1, 1}), y.dims()) : y);
}

Results conv(Call& call) {
    Geometry geometry{call, call.real(1).dims().sub(2)};
    geometry.pad_to_same();
    return convolve(call, geometry, prim::Conv::forward, geometry.x.dims().sub(2));
}

Results conv_transpose(Call& call) {
    Geometry geometry{call, call.real(1).dims().sub(2)};
    const Dims extra = geometry.list("output_padding", 0, {0, 0});
    const Dims asked = geometry.list("output_shape", 1, {});
    Dims image;
    for (std::size_t axis = 0; axis < 2; ++axis) {
        const Slide& slide = geometry.slide(axis);
        const std::size_t full = (geometry.length(axis) - 1) * slide.stride + slide.span() + extra[axis];
        if (asked.rank == 0 && !geometry.same()) {
            image.push_back(full - std::min(full, slide.before + slide.after));
        } else {
            image.push_back(asked.rank > 0 ? asked[axis] : std::min(full, geometry.length(axis) * slide.stride));
            geometry.share_padding(axis, full - std::min(full, image.back()));
        }
    }
    return convolve(call, geometry, prim::Conv::transposed, image);
}

/// The window of a pool. With `ceil_mode` it has one more position, unless that would start in the padding.
Window pool_window(Call& call, Geometry& geometry) {
    if (geometry.same() && geometry.window.rows.dilation * geometry.window.columns.dilation > 1)
        fail("automatic padding of a dilated pool is not supported");
    geometry.pad_to_same();
    Window window = geometry.window;
    for (std::size_t axis = 0; axis < 2 && call.flag("ceil_mode"); ++axis) {
        Slide& slide = axis == 0 ? window.rows : window.columns;
        const std::size_t padded = slide.before + geometry.length(axis) + slide.after;
        const std::size_t start =
            (padded - std::min(padded, slide.span()) + slide.stride - 1) / slide.stride * slide.stride;
        if (start < slide.before + geometry.length(axis)) slide.after += start + slide.span() - padded;
    }
    return window;
}

Results max_pool(Call& call) {
    call.integer("storage_order", 0);
    if (call.wanted > 1) fail("its output of indices is not supported");
    Geometry geometry{call, {}};
    const Value taps =
        dyn::apply(prim::Windows{{{}, pool_window(call, geometry), prim::Outside::nearest}}, {geometry.x});
    return geometry.restored(dyn::apply(prim::Amax{{{}, 2, 3}, prim::Amax::first_wins}, {taps}));
}

Results average_pool(Call& call) {
    Geometry geometry{call, {}};
    const Window window = pool_window(call, geometry);
    const Value total = dyn::sum(dyn::apply(prim::Windows{{{}, window}}, {geometry.x}), 2, 3);

    const bool with_padding = call.flag("count_include_pad");
    const auto counted = [&](std::size_t axis, std::size_t position) {
        const Slide& slide = geometry.slide(axis);
        const std::size_t end = slide.before + geometry.length(axis) + (with_padding ? slide.after : 0);
        std::size_t count = 0;
        for (std::size_t tap = 0, at = position * slide.stride; tap < slide.taps; ++tap, at += slide.dilation) {
            if ((with_padding || at >= slide.before) && at < end) ++count;
        }
        return count;
    };
    const Dims plane = total.dims().sub(2);
    std::vector<double> counts = call.scope.table(plane.size(), window.rows.taps + window.columns.taps);
    for (std::size_t i = 0; i < counts.size(); ++i)
        counts[i] = static_cast<double>(counted(0, i / plane[1]) * counted(1, i % plane[1]));
    return geometry.restored(total / stretch(call.scope.constant(counts, plane, total.dtype()), total.dims()));
}

Value global_pool(const Call& call, Value (*reduce)(const Value&)) {
    const Value& x = call.real(0);
    if (x.rank() < 3) fail("its input needs a spatial axis");
    return dyn::reshape(reduce(x), x.dims().sub(0, 2) + Dims::filled(x.rank() - 2, 1));
}

}  // namespace

void add_windows(Converters& table) {
    table["Conv"] = conv;
    table["ConvTranspose"] = conv_transpose;
    table["MaxPool"] = max_pool;
    table["AveragePool"] = average_pool;
    table["GlobalMaxPool"] = [](Call& call) {
        return global_pool(call, [](const Value& x) { return dyn::amax(x, 2, x.rank()); });
    };
    table["GlobalAveragePool"] = [](Call& call) {
        return global_pool(call, [](const Value& x) { return dyn::sum(x, 2, x.rank()) / x.dims().size(2); });
    };
}

}  // namespace tenon::onnx
