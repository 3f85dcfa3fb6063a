// The tensor: an immutable value whose element type and shape are its type.
#pragma once

#include "tenon/shape/fault.hpp"
#include "tenon/tensor/array.hpp"

namespace tenon {

template <class T, std::size_t... Lengths>
class Tensor;

inline constexpr Cause literal_length_differs{"a literal has {} entries where the shape has {}"};

namespace detail {

/// A number that converts to `T` without being cut to an integer.
template <class From, class T>
concept NumberFor = std::same_as<From, T> || (std::is_arithmetic_v<From> && (Real<T> || std::integral<From>));

/// What is left of a tensor after `Count` indices: a smaller tensor, or an element.
template <class T, std::size_t Count, std::size_t... Lengths>
struct Indexed {
    using type = T;
};
template <class T, std::size_t First, std::size_t... Rest>
struct Indexed<T, 0, First, Rest...> {
    using type = Tensor<T, First, Rest...>;
};
template <class T, std::size_t Count, std::size_t First, std::size_t... Rest>
    requires(Count > 0)
struct Indexed<T, Count, First, Rest...> : Indexed<T, Count - 1, Rest...> {};

/// The rule for a literal of `Count` entries, which are rows of `Widths` entries if the rank is above 1.
template <class S, std::size_t Count, std::size_t... Widths>
inline constexpr Inferred literal_fit = []() -> Inferred {
    const std::size_t wanted = S::rank == 0 ? 1 : S::dims[0];
    if (Count != wanted) return {literal_length_differs, {Count, wanted}};
    for (const std::size_t width : std::initializer_list<std::size_t>{Widths...}) {
        if (width != S::dims[1]) return {literal_length_differs, {width, S::dims[1]}};
    }
    return S::dims;
}();

}  // namespace detail

/// Elements in row-major order. Up to 4 KiB of them lie inline and work in constant expressions; more lie on the
/// heap, where copies share them.
template <class T, std::size_t... Lengths>
class Tensor {
    static_assert(Element<T>, "a tensor holds numbers; see ElementTraits");
    static_assert(sizeof...(Lengths) <= max_rank, "a tensor has at most 8 axes");

    template <std::size_t Count>
    using After = typename detail::Indexed<T, Count, Lengths...>::type;
    using Storage = detail::Storage<T, Shape<Lengths...>::size>;

public:
    using value_type = T;
    using shape = Shape<Lengths...>;
    static constexpr std::size_t rank = shape::rank;
    static constexpr Type type{dtype_of<T>, shape::dims};

    /// All zeros.
    constexpr Tensor() { std::fill_n(storage_.data(), size(), T(0)); }

    /// A scalar or a vector, from exactly its elements.
    template <detail::NumberFor<T>... Numbers>
        requires(rank <= 1 && detail::literal_fit<shape, sizeof...(Numbers)>.ok)
    constexpr Tensor(const Numbers&... numbers) {
        T* out = storage_.data();
        ((*out++ = static_cast<T>(numbers)), ...);
    }
    template <detail::NumberFor<T>... Numbers,
              class ShapeError = Diagnosis<detail::literal_fit<shape, sizeof...(Numbers)>>>
        requires(rank <= 1)
    Tensor(const Numbers&...) = delete;

    /// A higher rank, from nested braces of exactly the right lengths.
    template <std::size_t... Widths>
        requires(rank > 1 && detail::literal_fit<shape, sizeof...(Widths), Widths...>.ok)
    constexpr Tensor(const After<2> (&... rows)[Widths]) {
        T* out = storage_.data();
        const auto append = [&](const auto& row) {
            for (const auto& entry : row) {
                if constexpr (rank == 2) {
                    *out++ = entry;
                } else {
                    out = std::copy(entry.begin(), entry.end(), out);
                }
            }
        };
        (append(rows), ...);
    }
    template <std::size_t... Widths,
              class ShapeError = Diagnosis<detail::literal_fit<shape, sizeof...(Widths), Widths...>>>
        requires(rank > 1)
    Tensor(const After<2> (&... rows)[Widths]) = delete;

    /// A new tensor, whose elements `fill` writes through the pointer that it is given.
    template <std::invocable<T*> Fill>
    static constexpr Tensor build(Fill fill) {
        Tensor result{Unfilled{}};
        fill(result.storage_.data());
        return result;
    }

    /// Element i, in row-major order, is `element(i)`.
    template <std::invocable<std::size_t> Generator>
    static constexpr Tensor generate(Generator element) {
        return build([&](T* out) {
            for (std::size_t i = 0; i < size(); ++i) out[i] = static_cast<T>(element(i));
        });
    }

    static constexpr Tensor full(const T& value) {
        return build([&](T* out) { std::fill_n(out, size(), value); });
    }
    static constexpr Tensor zeros() { return {}; }
    static constexpr Tensor ones() { return full(T(1)); }

    /// The checked cast from run-time data. Fails unless the element type and the shape match.
    static Tensor from(const Array& array) {
        if (array.type() != type) require_type(array.type(), type, "the array");
        if constexpr (detail::is_inline<T, size()>) {
            return build([&](T* out) { std::copy_n(array.data<T>(), size(), out); });
        } else {
            return Tensor{Storage{{array.block(), const_cast<T*>(array.data<T>())}}};
        }
    }

    /// The same elements, with the type as data.
    Array array() const {
        if constexpr (detail::is_inline<T, size()>) {
            return Array::build<T>(shape::dims, [&](T* out) { std::copy_n(data(), size(), out); });
        } else {
            return {type, storage_.block};
        }
    }

    static constexpr std::size_t size() { return shape::size; }
    constexpr const T* data() const { return storage_.data(); }
    constexpr const T* begin() const { return data(); }
    constexpr const T* end() const { return data() + size(); }

    /// The only element.
    constexpr T item() const
        requires(shape::size == 1)
    {
        return *data();
    }

    /// The element at one index for each axis. Fails if an index is out of range.
    template <std::integral... Indices>
        requires(sizeof...(Indices) == rank)
    constexpr T operator()(Indices... indices) const {
        std::size_t position = 0;
        ((position = position * Lengths + checked(static_cast<std::size_t>(indices), Lengths)), ...);
        return data()[position];
    }

    /// One entry of the leading axis: an element of a vector, or else a tensor. Fails if it is out of range.
    constexpr auto operator[](std::size_t index) const
        requires(rank > 0)
    {
        const T* first = data() + checked(index, shape::dims[0]) * shape::dims.size(1);
        if constexpr (rank == 1) {
            return *first;
        } else {
            return After<1>::build([&](T* out) { std::copy_n(first, After<1>::size(), out); });
        }
    }

    /// Whether all elements compare equal.
    friend constexpr bool operator==(const Tensor& left, const Tensor& right) {
        return std::equal(left.begin(), left.end(), right.begin());
    }

private:
    struct Unfilled {};
    constexpr explicit Tensor(Unfilled /*tag*/) {}
    template <std::same_as<Storage> Shared>
    explicit Tensor(Shared storage) : storage_{std::move(storage)} {}

    static constexpr std::size_t checked(std::size_t index, std::size_t length) {
        if (index >= length) {
            fail("index " + std::to_string(index) + " is out of range for an axis of length " + std::to_string(length));
        }
        return index;
    }

    Storage storage_;
};

namespace detail {

template <class X>
inline constexpr bool is_tensor = false;
template <class T, std::size_t... Lengths>
inline constexpr bool is_tensor<Tensor<T, Lengths...>> = true;

}  // namespace detail

template <class X>
concept AnyTensor = detail::is_tensor<X>;

/// The tensor of `T` with shape `S`.
template <class T, AnyShape S>
using TensorOf = typename S::template Of<Tensor, T>;

}  // namespace tenon
