// The primitives that only change how elements are addressed. A Plan runs them without copying.
#pragma once

#include "tenon/ops/primitive.hpp"
#include "tenon/shape/layout.hpp"

namespace tenon {

inline constexpr Cause sizes_differ{"the numbers of elements differ: {} and {}"};
inline constexpr Cause axis_repeats{"axis {} is named twice"};
inline constexpr Cause cannot_broadcast{"length {} cannot be broadcast to {} on axis {}"};
inline constexpr Cause slice_past_end{"the slice needs length {}, but the axis has {}"};
inline constexpr Cause step_is_zero{"the step is zero"};

namespace prim {

/// A view has `view(layout)`: where its result lies, given where its operand does. Only a reshape may find no answer.
template <class Self>
struct View : Base<1> {
    static constexpr bool linear = true;
    static constexpr bool moves = true;

    template <class T>
    constexpr void run(const Policy& /*policy*/, Span<T> out, Span<const T> x) const {
        const std::optional<Layout> from = static_cast<const Self&>(*this).view(Layout::dense(x.dims));
        if (from) from->for_each([&](std::size_t i, std::size_t position) { out[i] = x[position]; });
    }
};

/// A second name for a value. Derivatives are taken with respect to one, so that nested ones stay apart.
struct Alias : View<Alias> {
    static constexpr std::string_view name = "alias";

    static constexpr Inferred shape(const Dims& x) { return x; }
    static constexpr Layout view(const Layout& x) { return x; }
    static Value pull(const Site& /*at*/, std::size_t /*i*/, const Value& cotangent) { return cotangent; }
    static constexpr Alias batched(std::size_t /*size*/) { return {}; }
};

/// The same value with a zero derivative.
struct Detach : View<Detach> {
    static constexpr std::string_view name = "detach";
    static constexpr bool keeps_order = true;
    static constexpr bool linear = false;

    static constexpr Inferred shape(const Dims& x) { return x; }
    static constexpr Layout view(const Layout& x) { return x; }
    static Value push(const Site& /*at*/, std::size_t /*i*/, const Value& /*tangent*/) { return {}; }
    static Value pull(const Site& /*at*/, std::size_t /*i*/, const Value& /*cotangent*/) { return {}; }
    static constexpr Detach batched(std::size_t /*size*/) { return {}; }
};

struct Reshape : View<Reshape> {
    static constexpr std::string_view name = "reshape";
    /// Its elements are those of its operand in the same order, so a large tensor shares them.
    static constexpr bool keeps_order = true;
    Dims to;

    constexpr Inferred shape(const Dims& x) const {
        if (x.size() != to.size()) return {sizes_differ, {x.size(), to.size()}};
        return to;
    }
    constexpr std::optional<Layout> view(const Layout& x) const { return x.reshaped(to); }
    static Value pull(const auto& at, std::size_t /*i*/, const Value& cotangent) {
        return dyn::reshape(cotangent, at.in[0].dims());
    }
    constexpr Reshape batched(std::size_t size) const { return {{}, Dims{size} + to}; }
};

/// Axis i of the result is axis `axes[i]` of the operand.
struct Permute : View<Permute> {
    static constexpr std::string_view name = "permute";
    Dims axes;

    std::string attributes() const { return to_string(axes); }
    constexpr Inferred shape(const Dims& x) const {
        if (x.rank != axes.rank) return {ranks_differ, {x.rank, axes.rank}};
        for (const std::size_t axis : axes) {
            if (axis >= x.rank) return {axis_out_of_range, {axis, x.rank}};
            if (std::count(axes.begin(), axes.end(), axis) > 1) return {axis_repeats, {axis}};
        }
        return reorder(x);
    }
    constexpr Layout view(const Layout& x) const { return {reorder(x.dims), reorder(x.strides), x.offset}; }
    Value pull(const Site& /*at*/, std::size_t /*i*/, const auto& cotangent) const {
        Dims inverse = axes;
        for (std::size_t i = 0; i < axes.rank; ++i) inverse[axes[i]] = i;
        return dyn::permute(cotangent, inverse);
    }
    constexpr Permute batched(std::size_t /*size*/) const {
        Dims shifted{0};
        for (const std::size_t axis : axes) shifted.push_back(axis + 1);
        return {{}, shifted};
    }

    constexpr Dims reorder(const Dims& list) const {
        Dims result;
        for (const std::size_t axis : axes) result.push_back(list[axis]);
        return result;
    }
};

/// Adds leading axes, and stretches axes of length 1.
struct Broadcast : View<Broadcast> {
    static constexpr std::string_view name = "broadcast";
    Dims to;

    constexpr Inferred shape(const Dims& x) const {
        if (x.rank > to.rank) return {rank_too_high, {x.rank, to.rank}};
        for (std::size_t i = 0, axis = to.rank - x.rank; i < x.rank; ++i, ++axis) {
            if (x[i] != 1 && x[i] != to[axis]) return {cannot_broadcast, {x[i], to[axis], axis}};
        }
        return to;
    }
    constexpr Layout view(const Layout& x) const {
        Dims strides = Dims::filled(to.rank - x.dims.rank, 0);
        for (std::size_t i = 0; i < x.dims.rank; ++i) strides.push_back(x.dims[i] == 1 ? 0 : x.strides[i]);
        return {to, strides, x.offset};
    }
    static Value pull(const auto& at, std::size_t /*i*/, const Value& cotangent) {
        return dyn::sum_to(cotangent, at.in[0].dims());
    }
    Value batch(const auto& operands) const {
        const Dims sample = operands.in[0].dims().sub(1);
        const Dims aligned = Dims{operands.size} + Dims::filled(to.rank - sample.rank, 1) + sample;
        return dyn::broadcast_to(dyn::reshape(operands.in[0], aligned), Dims{operands.size} + to);
    }
};

/// `count` entries of one axis, from `start`, `step` apart.
struct Slice : View<Slice> {
    static constexpr std::string_view name = "slice";
    std::size_t axis = 0;
    std::size_t start = 0;
    std::size_t count = 0;
    std::size_t step = 1;

    std::string attributes() const {
        return "axis " + std::to_string(axis) + " from " + std::to_string(start) + " by " + std::to_string(step);
    }
    constexpr Inferred shape(const Dims& x) const {
        if (axis >= x.rank) return {axis_out_of_range, {axis, x.rank}};
        if (step == 0) return {step_is_zero, {}};
        const bool inside =
            count == 0 ? start <= x[axis] : start < x[axis] && count - 1 <= (x[axis] - 1 - start) / step;
        if (!inside) return {slice_past_end, {count == 0 ? start : start + (count - 1) * step + 1, x[axis]}};
        return x.with(axis, count);
    }
    constexpr Layout view(const Layout& x) const {
        return {x.dims.with(axis, count), x.strides.with(axis, x.strides[axis] * step),
                x.offset + start * x.strides[axis]};
    }
    Value pull(const auto& at, std::size_t /*i*/, const Value& cotangent) const {
        return dyn::embed(cotangent, axis, start, at.in[0].dims()[axis], step);
    }
    constexpr Slice batched(std::size_t /*size*/) const { return {{}, axis + 1, start, count, step}; }
};

template <class P>
concept Viewing = std::derived_from<P, View<P>>;

}  // namespace prim
}  // namespace tenon
