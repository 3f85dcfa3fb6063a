// A typed window on memory that the user owns.
#pragma once

#include "tenon/tensor/tensor.hpp"

namespace tenon {

/// Row-major elements that must outlive the view. Operations read them in place, and return tensors.
/// `T` is `const` for memory that is only read.
template <class T, std::size_t... Lengths>
class TensorView : public Elements<TensorView<T, Lengths...>, std::remove_const_t<T>, Lengths...> {
    using Copy = Tensor<std::remove_const_t<T>, Lengths...>;

public:
    static constexpr Type type = Copy::type;

    /// Fails unless `count` is the size of the shape.
    constexpr TensorView(T* first, std::size_t count) : first_{first} {
        detail::require_count(count, Copy::shape::dims);
    }

    constexpr T* data() const { return first_; }

    /// Copies of the elements as they are now.
    constexpr operator Copy() const { return Copy::from(*this); }
    Array array() const { return operator Copy().array(); }

    /// Overwrites the user's memory.
    constexpr void assign(const Copy& source) const
        requires(!std::is_const_v<T>)
    {
        std::copy(source.begin(), source.end(), first_);
    }

private:
    T* first_;
};

/// A view of an array, a vector or a span. Fails unless its length is the size of the shape.
template <std::size_t... Lengths, std::ranges::contiguous_range Memory>
    requires std::ranges::borrowed_range<Memory>
constexpr auto view_as(Memory&& memory) {
    using T = std::remove_reference_t<std::ranges::range_reference_t<Memory>>;
    return TensorView<T, Lengths...>{std::ranges::data(memory), std::ranges::size(memory)};
}

namespace detail {

template <class X>
inline constexpr bool is_view = false;
template <class T, std::size_t... Lengths>
inline constexpr bool is_view<TensorView<T, Lengths...>> = true;

}  // namespace detail

template <class X>
concept AnyView = detail::is_view<X>;

}  // namespace tenon
