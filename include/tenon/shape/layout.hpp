// Where the elements of a shape lie in memory.
#pragma once

#include <optional>

#include "tenon/shape/dims.hpp"

namespace tenon {

/// The element at an index lies at `offset` plus the sum of index times stride.
struct Layout {
    Dims dims;
    Dims strides;
    std::size_t offset = 0;

    /// Row-major, without gaps.
    static constexpr Layout dense(const Dims& dims, std::size_t offset = 0) {
        Layout result{dims, dims, offset};
        for (std::size_t axis = 0; axis < dims.rank; ++axis) result.strides[axis] = dims.size(axis + 1);
        return result;
    }

    /// The position of the `index`-th element, in row-major order, of axes [0, axes).
    constexpr std::size_t locate(std::size_t index, std::size_t axes) const {
        std::size_t position = offset;
        for (; axes > 0 && index > 0; --axes) {
            position += index % dims[axes - 1] * strides[axes - 1];
            index /= dims[axes - 1];
        }
        return position;
    }

    /// The one stride that steps through axes [first, last) in row-major order, if there is one.
    constexpr std::optional<std::size_t> merged_stride(std::size_t first, std::size_t last) const {
        std::size_t stride = 1;
        std::size_t count = 1;
        for (std::size_t axis = last; axis-- > first;) {
            if (dims[axis] == 1) continue;
            if (count == 1) stride = strides[axis];
            if (strides[axis] != stride * count) return std::nullopt;
            count *= dims[axis];
        }
        return stride;
    }

    constexpr bool is_dense() const { return merged_stride(0, dims.rank) == std::size_t{1}; }

    /// The same elements in the same order under another shape, if strides can express that.
    constexpr std::optional<Layout> reshaped(const Dims& to) const {
        if (is_dense() || dims.size() == 0) return dense(to, offset);
        Layout result{to, Dims::filled(to.rank, 0), offset};
        // Pair the shortest runs of old and new axes that hold equally many elements.
        for (std::size_t old_first = 0, first = 0; old_first < dims.rank && first < to.rank;) {
            std::size_t old_last = old_first + 1;
            std::size_t last = first + 1;
            while (dims.size(old_first, old_last) != to.size(first, last)) {
                ++(dims.size(old_first, old_last) < to.size(first, last) ? old_last : last);
            }
            const auto stride = merged_stride(old_first, old_last);
            if (!stride) return std::nullopt;
            for (; first < last; ++first) result.strides[first] = *stride * to.size(first + 1, last);
            old_first = old_last;
        }
        return result;
    }

    /// Calls `visit(index, position)` for each element, in row-major order.
    template <std::invocable<std::size_t, std::size_t> Visit>
    constexpr void for_each(Visit visit) const {
        const std::size_t run = dims.rank == 0 ? 1 : dims.back();
        const std::size_t step = dims.rank == 0 ? 0 : strides.back();
        const std::size_t count = dims.size();
        for (std::size_t row = 0; row * run < count; ++row) {
            const std::size_t start = row == 0 ? offset : locate(row, dims.rank - 1);
            for (std::size_t i = 0; i < run; ++i) visit(row * run + i, start + i * step);
        }
    }
};

}  // namespace tenon
