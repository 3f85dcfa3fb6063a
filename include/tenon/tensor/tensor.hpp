// The tensor: an immutable value whose element type and shape are its type.
#pragma once

#include <iterator>

#include "tenon/shape/fault.hpp"
#include "tenon/tensor/array.hpp"
#include "tenon/tensor/elements.hpp"

namespace tenon {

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

/// Fails unless `count` elements fill the shape.
constexpr void require_count(std::size_t count, const Dims& dims) {
    if (count != dims.size()) {
        fail("there are " + std::to_string(count) + " elements, but the shape " + to_string(dims) + " has " +
             std::to_string(dims.size()));
    }
}

}  // namespace detail

/// Elements in row-major order. Up to 4 KiB of them lie inline and work in constant expressions; more lie on the
/// heap, where copies share them.
template <class T, std::size_t... Lengths>
class Tensor : public Elements<Tensor<T, Lengths...>, T, Lengths...> {
    static_assert(Element<T>, "a tensor holds numbers; see ElementTraits");
    static_assert(sizeof...(Lengths) <= max_rank, "a tensor has at most 8 axes");

    template <std::size_t Count>
    using After = typename detail::Indexed<T, Count, Lengths...>::type;
    using Storage = detail::Storage<T, Shape<Lengths...>::size>;

public:
    using shape = Shape<Lengths...>;
    static constexpr std::size_t rank = shape::rank;
    using Elements<Tensor, T, Lengths...>::size;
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

    /// The elements of a range, in row-major order. Fails unless there are exactly `size()` of them.
    template <std::ranges::input_range Range>
        requires detail::NumberFor<std::ranges::range_value_t<Range>, T>
    static constexpr Tensor from(Range&& range) {
        if constexpr (std::ranges::sized_range<Range>) detail::require_count(std::ranges::size(range), shape::dims);
        return build([&](T* out) {
            std::size_t count = 0;
            for (const auto& element : range) {
                if (count == size()) fail("there are more elements than the shape " + to_string(shape::dims) + " has");
                out[count++] = static_cast<T>(element);
            }
            detail::require_count(count, shape::dims);
        });
    }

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

    constexpr const T* data() const { return storage_.data(); }

    /// Whether all elements compare equal.
    friend constexpr bool operator==(const Tensor& left, const Tensor& right) {
        return std::equal(left.begin(), left.end(), right.begin());
    }

private:
    struct Unfilled {};
    constexpr explicit Tensor(Unfilled /*tag*/) {}
    template <std::same_as<Storage> Shared>
    explicit Tensor(Shared storage) : storage_{std::move(storage)} {}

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

/// The matrix with ones on its diagonal.
template <Element T, std::size_t Length>
constexpr Tensor<T, Length, Length> identity() {
    return Tensor<T, Length, Length>::generate([](std::size_t i) { return i % (Length + 1) == 0 ? 1 : 0; });
}

}  // namespace tenon
