// A shape as a value, for shape rules and graph nodes.
#pragma once

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <string>

#include "tenon/shape/error.hpp"

namespace tenon {

/// The most axes that a `Tensor` or a `Var` has.
inline constexpr std::size_t max_rank = 8;

/// A short list of lengths, strides or axis numbers. It has room for the axes that batching adds.
struct Dims {
    static constexpr std::size_t capacity = max_rank + 4;

    // Public, and zero past `rank`, so that a `Dims` can be a template argument.
    std::size_t rank = 0;
    std::size_t lengths[capacity]{};

    constexpr Dims() = default;
    constexpr Dims(std::initializer_list<std::size_t> list) {
        for (const std::size_t length : list) push_back(length);
    }

    /// `count` copies of `length`.
    static constexpr Dims filled(std::size_t count, std::size_t length) {
        Dims result;
        while (result.rank < count) result.push_back(length);
        return result;
    }

    /// The axis numbers 0, 1, ..., count - 1.
    static constexpr Dims iota(std::size_t count) {
        Dims result;
        while (result.rank < count) result.push_back(result.rank);
        return result;
    }

    constexpr void push_back(std::size_t length) {
        if (rank == capacity) fail("a graph value has at most " + std::to_string(capacity) + " axes");
        lengths[rank++] = length;
    }

    constexpr std::size_t& operator[](std::size_t axis) { return lengths[axis]; }
    constexpr std::size_t operator[](std::size_t axis) const { return lengths[axis]; }
    constexpr const std::size_t* begin() const { return lengths; }
    constexpr const std::size_t* end() const { return lengths + rank; }
    constexpr std::size_t back() const { return lengths[rank - 1]; }

    /// The number of elements in axes [first, last).
    constexpr std::size_t size(std::size_t first = 0, std::size_t last = capacity) const {
        std::size_t product = 1;
        for (std::size_t axis = first; axis < std::min(last, rank); ++axis) product *= lengths[axis];
        return product;
    }

    /// Axes [first, last).
    constexpr Dims sub(std::size_t first, std::size_t last = capacity) const {
        Dims result;
        for (std::size_t axis = first; axis < std::min(last, rank); ++axis) result.push_back(lengths[axis]);
        return result;
    }

    /// A copy with another length at `axis`.
    constexpr Dims with(std::size_t axis, std::size_t length) const {
        Dims result = *this;
        result[axis] = length;
        return result;
    }

    /// The axes of `left`, then those of `right`.
    friend constexpr Dims operator+(Dims left, const Dims& right) {
        for (const std::size_t length : right) left.push_back(length);
        return left;
    }

    friend constexpr bool operator==(const Dims& left, const Dims& right) {
        return std::equal(left.begin(), left.end(), right.begin(), right.end());
    }
};

/// Such as "[2, 3]".
inline std::string to_string(const Dims& dims) {
    std::string text = "[";
    for (std::size_t axis = 0; axis < dims.rank; ++axis) {
        if (axis > 0) text += ", ";
        text += std::to_string(dims[axis]);
    }
    return text + "]";
}

}  // namespace tenon
