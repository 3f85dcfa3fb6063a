// ONNX's operators that move elements.
#include <fmt/ranges.h>

#include "exchange/onnx/call.hpp"
#include "tenon/ops/functions.hpp"

namespace tenon::onnx {
namespace {

/// Entry i along `axis` is entry `source(i)` of `x`.
Value pick(const Call& call, const Value& x, std::size_t axis, std::size_t count,
           const std::function<std::int64_t(std::int64_t)>& source) {
    std::vector<double> indices = call.scope.table(count);
    for (std::size_t i = 0; i < count; ++i) indices[i] = static_cast<double>(source(static_cast<std::int64_t>(i)));
    return take(x, axis, call.scope.constant(indices, {count}, dtype_of<int>));
}

Value reshape(Call& call, const Value& x) {
    Ints lengths = call.ints(1);
    const bool zero_copies = !call.flag("allowzero");
    for (std::size_t i = 0; i < lengths.size(); ++i) {
        if (lengths[i] == 0 && zero_copies)
            lengths[i] = static_cast<std::int64_t>(x.dims()[axis_of(static_cast<std::int64_t>(i), x.rank())]);
    }
    if (const auto free = std::ranges::find(lengths, -1); free != lengths.end()) {
        *free = 1;
        *free = static_cast<std::int64_t>(x.dims().size() / std::max<std::size_t>(dims_of(lengths).size(), 1));
    }
    return dyn::reshape(x, dims_of(lengths));
}

Value flatten(Call& call, const Value& x) {
    const std::int64_t axis = call.integer("axis", 1);
    const std::size_t cut = axis_of(axis, x.rank() + (axis < 0 ? 0 : 1));
    return dyn::reshape(x, {x.dims().size(0, cut), x.dims().size(cut)});
}

bool names(const Ints& axes, std::size_t axis, std::size_t rank) {
    return std::ranges::any_of(axes, [&](std::int64_t listed) { return axis_of(listed, rank) == axis; });
}

Value squeeze(Call& call, const Value& x) {
    const auto axes = call.list("axes", 1);
    Dims dims;
    for (std::size_t axis = 0; axis < x.rank(); ++axis) {
        if (axes ? !names(*axes, axis, x.rank()) : x.dims()[axis] != 1) dims.push_back(x.dims()[axis]);
    }
    return dyn::reshape(x, dims);
}

Value unsqueeze(Call& call, const Value& x) {
    const Ints axes = call.list("axes", 1).value_or(Ints{});
    const std::size_t rank = x.rank() + axes.size();
    if (rank > max_rank) fail(fmt::format("rank {} is above the limit of {}", rank, max_rank));
    Dims dims;
    for (std::size_t axis = 0, old = 0; axis < rank; ++axis)
        dims.push_back(names(axes, axis, rank) ? 1 : x.dims()[old++]);
    return dyn::reshape(x, dims);
}

Value transpose(Call& call, const Value& x) {
    Dims axes;
    for (const std::int64_t axis : call.find<Ints>("perm").value_or(Ints{})) axes.push_back(axis_of(axis, x.rank()));
    for (std::size_t axis = axes.rank == 0 ? x.rank() : 0; axis > 0; --axis) axes.push_back(axis - 1);
    return dyn::permute(x, axes);
}

Value slice(Call& call, const Value& whole) {
    const Ints starts = call.list("starts", 1).value_or(Ints{});
    if (starts.size() > whole.rank()) fail("it names more axes than its input has");
    const Ints ends = call.list("ends", 2).value_or(Ints{});
    const auto axes = call.list("axes", 3);
    const Ints steps = call.has(4) ? call.ints(4) : Ints(starts.size(), 1);
    if (ends.size() != starts.size() || steps.size() != starts.size() || (axes && axes->size() != starts.size()))
        fail("its lists differ in length");
    Value x = whole;
    for (std::size_t i = 0; i < starts.size(); ++i) {
        const std::size_t axis = axis_of(axes ? (*axes)[i] : static_cast<std::int64_t>(i), x.rank());
        const auto length = static_cast<std::int64_t>(x.dims()[axis]);
        const std::int64_t step = steps[i];
        if (step == 0) fail("a step is zero");
        if (length == 0) continue;
        const auto place = [&](std::int64_t index, std::int64_t least) {
            return std::clamp(index < 0 ? index + length : index, least, step > 0 ? length : length - 1);
        };
        const std::int64_t start = place(starts[i], 0);
        const std::int64_t end = place(ends[i], step > 0 ? 0 : -1);
        const auto count =
            static_cast<std::size_t>(std::max<std::int64_t>((end - start + step + (step > 0 ? -1 : 1)) / step, 0));
        x = step > 0 ? dyn::slice(x, axis, static_cast<std::size_t>(start), count, static_cast<std::size_t>(step))
                     : pick(call, x, axis, count, [&](std::int64_t j) { return start + j * step; });
    }
    return x;
}

Value gather(Call& call, const Value& x) {
    const std::size_t axis = axis_of(call.integer("axis", 0), x.rank());
    if (call.item(1).kind != Item::integer) fail("its indices are not integers");
    const Value& given = call.item(1).value;
    const Value indices = call.scope.convert(where(less_mask(given, 0), given + x.dims()[axis], given), dtype_of<int>);
    if (call.scope.is_known(indices) && indices.dims().size() == 1) {
        const std::size_t index = axis_of(call.ints(1)[0], x.dims()[axis]);
        return dyn::reshape(dyn::slice(x, axis, index, 1),
                            x.dims().sub(0, axis) + indices.dims() + x.dims().sub(axis + 1));
    }
    return take(x, axis, indices);
}

Value tile(Call& call, const Value& whole) {
    const Dims repeats = dims_of(call.ints(1));
    if (repeats.rank != whole.rank()) fail("it needs a count for each axis");
    Value x = whole;
    for (std::size_t axis = 0; axis < repeats.rank; ++axis) {
        const Dims dims = x.dims();
        if (repeats[axis] == 1) continue;
        x = dyn::reshape(dyn::spread(x, axis, axis + 1, dims.sub(0, axis) + Dims{repeats[axis]} + dims.sub(axis)),
                         dims.with(axis, repeats[axis] * dims[axis]));
    }
    return x;
}

Value pad_axis(const Call& call, const Value& x, std::size_t axis, const std::string& mode, std::size_t before,
               std::size_t after, const Value& fill) {
    const std::size_t length = x.dims()[axis];
    if (before + after == 0) return x;
    if (mode == "constant") {
        if (!fill) return dyn::embed(x, axis, before, before + length + after);
        std::vector parts{x};
        if (before > 0) parts.insert(parts.begin(), dyn::broadcast_to(fill, x.dims().with(axis, before)));
        if (after > 0) parts.push_back(dyn::broadcast_to(fill, x.dims().with(axis, after)));
        return dyn::concat(parts, axis);
    }
    if (length == 0 || (mode != "edge" && mode != "reflect" && mode != "wrap"))
        fail("the mode '" + mode + "' is not supported here");
    const auto n = static_cast<std::int64_t>(length);
    const std::int64_t period = mode == "wrap" ? n : std::max<std::int64_t>(2 * n - 2, 1);
    return pick(call, x, axis, before + length + after, [&](std::int64_t i) {
        const std::int64_t at = i - static_cast<std::int64_t>(before);
        const std::int64_t phase = (at % period + period) % period;
        return mode == "edge" ? std::clamp<std::int64_t>(at, 0, n - 1) : phase < n ? phase : period - phase;
    });
}

Value pad(Call& call, const Value& whole) {
    const Ints pads = call.list("pads", 1).value_or(Ints{});
    const Ints axes = call.has(3) ? call.ints(3) : Ints{};
    const std::size_t count = call.has(3) ? axes.size() : whole.rank();
    if (pads.size() != 2 * count) fail(fmt::format("it needs {} pads, not {}", 2 * count, pads.size()));
    const std::string mode = call.text("mode", "constant");
    Value fill;
    if (call.has(2)) fill = dyn::reshape(call.scope.convert(call.item(2).value, whole.dtype()), {});
    if (const float number = call.number("value", 0); number != 0) fill = whole.builder().number(number, whole.dtype());

    Value x = whole;
    for (std::size_t i = 0; i < count; ++i) {
        const std::size_t axis = call.has(3) ? axis_of(axes[i], x.rank()) : i;
        const auto part = [](std::int64_t amount) { return length_of(std::max<std::int64_t>(amount, 0)); };
        const std::size_t cut = part(-pads[i]) + part(-pads[count + i]);
        if (cut > x.dims()[axis]) fail("it removes more than the axis holds");
        x = pad_axis(call, dyn::slice(x, axis, part(-pads[i]), x.dims()[axis] - cut), axis, mode, part(pads[i]),
                     part(pads[count + i]), fill);
    }
    return x;
}

Value triangle(Call& call, const Value& x) {
    const Ints shift = call.has(1) ? call.ints(1) : Ints{0};
    if (x.rank() < 2 || shift.size() != 1) fail("it takes matrices and one diagonal");
    const Dims matrix = x.dims().sub(x.rank() - 2);
    const bool upper = call.flag("upper", true);
    std::vector<double> kept = call.scope.table(matrix.size());
    for (std::size_t i = 0; i < kept.size(); ++i) {
        const std::int64_t diagonal =
            static_cast<std::int64_t>(i % matrix[1]) - static_cast<std::int64_t>(i / matrix[1]);
        kept[i] = (upper ? diagonal >= shift[0] : diagonal <= shift[0]) ? 1 : 0;
    }
    return where(stretch(call.scope.constant(kept, matrix, x.dtype()), x.dims()), x, 0);
}

std::size_t block_size(Call& call, const Value& x) {
    const std::size_t block = length_of(call.integer("blocksize"));
    if (x.rank() != 4 || block == 0) fail("it takes four axes and a block size of at least 1");
    return block;
}

Value depth_to_space(Call& call, const Value& x) {
    const std::size_t b = block_size(call, x);
    const Dims& d = x.dims();
    const std::size_t c = d[1] / (b * b);
    const Value blocks = call.text("mode", "DCR") == "DCR"
                             ? dyn::permute(dyn::reshape(x, {d[0], b, b, c, d[2], d[3]}), {0, 3, 4, 1, 5, 2})
                             : dyn::permute(dyn::reshape(x, {d[0], c, b, b, d[2], d[3]}), {0, 1, 4, 2, 5, 3});
    return dyn::reshape(blocks, {d[0], c, d[2] * b, d[3] * b});
}

Value space_to_depth(Call& call, const Value& x) {
    const std::size_t b = block_size(call, x);
    const Dims& d = x.dims();
    return dyn::reshape(dyn::permute(dyn::reshape(x, {d[0], d[1], d[2] / b, b, d[3] / b, b}), {0, 3, 5, 1, 2, 4}),
                        {d[0], d[1] * b * b, d[2] / b, d[3] / b});
}

Results split(Call& call) {
    const Item& x = call.item(0);
    const std::size_t axis = axis_of(call.integer("axis", 0), x.value.rank());
    const std::size_t length = x.value.dims()[axis];
    const auto sizes = call.list("split", 1);
    const std::size_t parts =
        sizes ? sizes->size() : length_of(call.integer("num_outputs", static_cast<std::int64_t>(call.wanted)));
    if (parts > std::max<std::size_t>(call.wanted, step_limit)) fail("it has more parts than outputs");
    Results results;
    std::size_t start = 0;
    for (std::size_t i = 0; i < parts; ++i) {
        const std::size_t count =
            sizes ? length_of((*sizes)[i]) : std::min((length + parts - 1) / parts, length - start);
        results.emplace_back(dyn::slice(x.value, axis, start, count), x.kind);
        start += count;
    }
    if (start != length) fail(fmt::format("its parts add up to {}, not to {}", start, length));
    return results;
}

}  // namespace

void add_arrangements(Converters& table) {
    const auto moving = [&](const char* name, Value (*move)(Call&, const Value&)) {
        table[name] = [move](Call& call) { return Item{move(call, call.item(0).value), call.item(0).kind}; };
    };
    moving("Reshape", reshape);
    moving("Flatten", flatten);
    moving("Squeeze", squeeze);
    moving("Unsqueeze", unsqueeze);
    moving("Transpose", transpose);
    moving("Slice", slice);
    moving("Gather", gather);
    moving("Tile", tile);
    moving("Pad", pad);
    moving("Trilu", triangle);
    moving("DepthToSpace", depth_to_space);
    moving("SpaceToDepth", space_to_depth);
    moving("Expand",
           [](Call& call, const Value& x) { return stretch(x, broadcast_shape(x.dims(), dims_of(call.ints(1)))); });
    moving("Concat", [](Call& call, const Value& x) {
        return dyn::concat(call.unified(), axis_of(call.integer("axis"), x.rank()));
    });
    table["Split"] = split;
}

}  // namespace tenon::onnx
