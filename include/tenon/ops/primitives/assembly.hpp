// The primitives that place values inside a larger one.
#pragma once

#include "tenon/ops/primitives/views.hpp"

namespace tenon::prim {

/// The transpose of `Slice`: zeros of `length` along `axis`, with the operand's entries from `start`, `step` apart.
struct Embed : Base<1> {
    static constexpr std::string_view name = "embed";
    static constexpr bool linear = true;
    static constexpr bool moves = true;
    std::size_t axis = 0;
    std::size_t start = 0;
    std::size_t length = 0;
    std::size_t step = 1;

    /// The part of the result that an operand of shape `x` fills.
    constexpr Slice place(const Dims& x) const { return {{}, axis, start, x[axis], step}; }

    std::string attributes() const { return place({}).attributes(); }
    constexpr Inferred shape(const Dims& x) const {
        if (axis >= x.rank) return {axis_out_of_range, {axis, x.rank}};
        const Inferred inside = place(x).shape(x.with(axis, length));
        return inside.ok ? x.with(axis, length) : inside;
    }
    template <class T>
    constexpr void run(const Policy& /*policy*/, Span<T> out, Span<const T> x) const {
        std::fill_n(out.data, out.dims.size(), T(0));
        place(x.dims).view(Layout::dense(out.dims)).for_each([&](std::size_t i, std::size_t to) { out[to] = x[i]; });
    }
    Value pull(const auto& at, std::size_t /*i*/, const Value& cotangent) const {
        return dyn::slice(cotangent, axis, start, at.in[0].dims()[axis], step);
    }
    constexpr Embed batched(std::size_t /*size*/) const { return {{}, axis + 1, start, length, step}; }
};

/// Two values, one after the other along `axis`.
struct Concat : Base<2> {
    static constexpr std::string_view name = "concat";
    static constexpr bool linear = true;
    static constexpr bool moves = true;
    std::size_t axis = 0;

    std::string attributes() const { return "axis " + std::to_string(axis); }
    constexpr Inferred shape(const Dims& a, const Dims& b) const {
        if (a.rank != b.rank) return {ranks_differ, {a.rank, b.rank}};
        if (axis >= a.rank) return {axis_out_of_range, {axis, a.rank}};
        return same_shape(a.with(axis, a[axis] + b[axis]), b.with(axis, a[axis] + b[axis]));
    }
    template <class T>
    constexpr void run(const Policy& /*policy*/, Span<T> out, Span<const T> a, Span<const T> b) const {
        const std::size_t left = a.dims.size(axis);
        const std::size_t right = b.dims.size(axis);
        for (std::size_t row = 0, rows = a.dims.size(0, axis); row < rows; ++row) {
            std::copy_n(b.data + row * right, right,
                        std::copy_n(a.data + row * left, left, out.data + row * (left + right)));
        }
    }
    Value pull(const auto& at, std::size_t i, const Value& cotangent) const {
        return dyn::slice(cotangent, axis, i == 0 ? 0 : at.in[0].dims()[axis], at.in[i].dims()[axis]);
    }
    constexpr Concat batched(std::size_t /*size*/) const { return {{}, axis + 1}; }
};

}  // namespace tenon::prim
