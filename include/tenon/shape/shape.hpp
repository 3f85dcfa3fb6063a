// A shape as a type, and the way back from a value to a type.
#pragma once

#include <utility>

#include "tenon/shape/dims.hpp"

namespace tenon {

/// The lengths of the axes, outermost first.
template <std::size_t... Lengths>
struct Shape {
    static constexpr Dims dims{Lengths...};
    static constexpr std::size_t rank = sizeof...(Lengths);
    static constexpr std::size_t size = (Lengths * ... * 1);

    /// This shape with a new leading axis.
    template <std::size_t Length>
    using Prepend = Shape<Length, Lengths...>;

    /// `Holder<T, Lengths...>`, such as a tensor of this shape.
    template <template <class, std::size_t...> class Holder, class T>
    using Of = Holder<T, Lengths...>;
};

namespace detail {

template <class S>
inline constexpr bool is_shape = false;
template <std::size_t... Lengths>
inline constexpr bool is_shape<Shape<Lengths...>> = true;

template <Dims D>
struct Unpacked {
    template <std::size_t... Axes>
    static auto unpack(std::index_sequence<Axes...> /*axes*/) {
        return Shape<D[Axes]...>{};
    }
    using type = decltype(unpack(std::make_index_sequence<D.rank>{}));
};

}  // namespace detail

template <class S>
concept AnyShape = detail::is_shape<S>;

/// The `Shape` with these lengths.
template <Dims D>
using ShapeFrom = typename detail::Unpacked<D>::type;

}  // namespace tenon
