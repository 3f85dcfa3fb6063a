// Reading the elements of a tensor or of a view.
#pragma once

#include <optional>

#include "tenon/scalar/dtype.hpp"
#include "tenon/shape/shape.hpp"

namespace tenon {

template <class T, std::size_t... Lengths>
class Tensor;

/// The tensor of `T` with shape `S`.
template <class T, AnyShape S>
using TensorOf = typename S::template Of<Tensor, T>;

namespace detail {

/// Fails unless `index` is below `length`.
constexpr std::size_t checked_index(std::size_t index, std::size_t length) {
    if (index >= length) {
        fail("index " + std::to_string(index) + " is out of range for an axis of length " + std::to_string(length));
    }
    return index;
}

/// The row-major position of an element. Fails if an index is out of range.
template <std::size_t... Lengths>
constexpr std::size_t checked_position(std::integral auto... indices) {
    std::size_t position = 0;
    ((position = position * Lengths + checked_index(static_cast<std::size_t>(indices), Lengths)), ...);
    return position;
}

}  // namespace detail

/// What a class offers once its `data()` points at elements in row-major order.
template <class Self, class T, std::size_t... Lengths>
class Elements {
public:
    using value_type = T;
    using shape = Shape<Lengths...>;
    static constexpr std::size_t rank = shape::rank;

    static constexpr std::size_t size() { return shape::size; }
    constexpr const T* begin() const { return static_cast<const Self&>(*this).data(); }
    constexpr const T* end() const { return begin() + size(); }

    /// The only element.
    constexpr T item() const
        requires(shape::size == 1)
    {
        return *begin();
    }

    /// The element at one index for each axis. Fails if an index is out of range.
    template <std::integral... Indices>
        requires(sizeof...(Indices) == rank)
    constexpr T operator()(Indices... indices) const {
        return begin()[detail::checked_position<Lengths...>(indices...)];
    }

    /// One entry of the leading axis: an element of a vector, or else a tensor. Fails if it is out of range.
    constexpr auto operator[](std::size_t index) const
        requires(rank > 0)
    {
        const T* first = begin() + detail::checked_index(index, shape::dims[0]) * shape::dims.size(1);
        if constexpr (rank == 1) {
            return *first;
        } else {
            using Entry = TensorOf<T, ShapeFrom<shape::dims.sub(1)>>;
            return Entry::build([&](T* out) { std::copy_n(first, Entry::size(), out); });
        }
    }

    /// The element at `{i, j, ...}`, or nothing if an index is out of range.
    template <std::size_t Count>
        requires(Count == rank)
    constexpr std::optional<T> at(const std::size_t (&indices)[Count]) const {
        const std::size_t position = locate(indices);
        if (position == size()) return std::nullopt;
        return begin()[position];
    }

    /// A copy with another element at `{i, j, ...}`, or nothing if an index is out of range.
    template <std::size_t Count>
        requires(Count == rank)
    constexpr auto with(const std::size_t (&indices)[Count], const T& element) const {
        using Copy = Tensor<T, Lengths...>;
        const std::size_t position = locate(indices);
        if (position == size()) return std::optional<Copy>{};
        return std::optional<Copy>{
            Copy::generate([&](std::size_t i) -> const T& { return i == position ? element : begin()[i]; })};
    }

private:
    /// The row-major position, or `size()`.
    static constexpr std::size_t locate(const std::size_t* indices) {
        std::size_t position = 0;
        for (std::size_t axis = 0; axis < rank; ++axis) {
            if (indices[axis] >= shape::dims[axis]) return size();
            position = position * shape::dims[axis] + indices[axis];
        }
        return position;
    }
};

}  // namespace tenon
