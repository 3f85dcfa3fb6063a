// What an emitted header calls: the reference kernels, on memory that the caller owns. Header-only, with no heap.
#pragma once

#include <cstring>
#include <tuple>

#include "tenon/ops/primitives.hpp"
#include "tenon/scalar/cast.hpp"
#include "tenon/scalar/pack.hpp"
#include "tenon/tensor/view.hpp"

namespace tenon::firmware {

/// Of the interface between this file and emitted headers.
inline constexpr int version = 1;

/// Of the arrays of weights.
inline constexpr std::size_t alignment = std::max<std::size_t>(num::widest_pack * sizeof(float), 8);

/// An argument or a result of an emitted function: a tensor or a view of this shape, or a flat array of this size.
/// `T` is `const` for an argument.
template <class T, std::size_t... Lengths>
class Port {
    using Element = std::remove_const_t<T>;

public:
    using shape = Shape<Lengths...>;

    template <class Memory>
        requires std::convertible_to<Memory, std::span<T, shape::size>>
    constexpr Port(Memory&& memory)  // NOLINT(bugprone-forwarding-reference-overload)
        : first_{std::span<T, shape::size>{memory}.data()} {}

    template <class U>
        requires std::convertible_to<U*, T*>
    constexpr Port(const TensorView<U, Lengths...>& view) : first_{view.data()} {}

    constexpr Port(const Tensor<Element, Lengths...>& tensor)
        requires std::is_const_v<T>
        : first_{tensor.data()} {}

    constexpr T* data() const { return first_; }

private:
    T* first_;
};

/// Row-major elements.
template <class T, std::size_t... Lengths>
struct Dense {
    T* data;

    constexpr prim::Span<T> span() const { return {data, Shape<Lengths...>::dims}; }
    constexpr T& operator[](std::size_t i) const { return data[i]; }
};

template <std::size_t... Lengths, class T>
constexpr Dense<T, Lengths...> out(T* first) {
#if defined(__arm__) && !defined(__FP_FAST_FMA)
    static_assert(!std::same_as<T, double>, "this processor has no fused multiply-add in float64; use float32");
#endif
    return {first};
}
template <std::size_t... Lengths, class T>
constexpr Dense<const T, Lengths...> in(const T* first) {
    return {first};
}

/// Elements at any strides.
template <class T, AnyShape Lengths, AnyShape Strides>
struct Strided {
    static constexpr Layout layout{Lengths::dims, Strides::dims};
    const T* data;

    constexpr const T& operator[](std::size_t i) const { return data[layout.locate(i, Lengths::rank)]; }
};

template <AnyShape Lengths, AnyShape Strides, class T>
constexpr Strided<T, Lengths, Strides> strided(const T* first) {
    return {first};
}

/// The elementwise function that `num::cast` is. To the same type it copies.
template <class To>
struct Convert {
    template <class From>
    static constexpr To value(const From& x) {
        return num::cast<To>(x);
    }
    template <std::size_t Width>
    static num::Pack<Width> value(const num::Pack<Width>& x) {
        return x;
    }
};

template <std::size_t Width, class Operand>
num::Pack<Width> pack_at(const Operand& operand, std::size_t first) {
    if constexpr (requires { operand.span(); }) return num::Pack<Width>::load(operand.data + first);
    return num::Pack<Width>::made([&](std::size_t i) { return operand[first + i]; });
}

/// An elementwise function, from element `First` on. The result may be one of its dense operands. Integers wrap, as
/// they do in a Plan.
template <class P, std::size_t First = 0, class T, std::size_t... Lengths, class... Operands>
[[gnu::flatten]] void map(Dense<T, Lengths...> result, Operands... operands) {
    constexpr std::size_t size = Shape<Lengths...>::size;
    constexpr std::size_t width = num::pack_within(size - First);
    if constexpr (width > 1 && std::same_as<T, float> && (std::same_as<decltype(operands.data), const float*> && ...)) {
        constexpr std::size_t rest = size - (size - First) % width;
        for (std::size_t i = First; i != rest; i += width)
            P::value(pack_at<width>(operands, i)...).store(result.data + i);
        return map<P, rest>(result, operands...);
    }
    for (std::size_t i = First; i != size; ++i) {
        if constexpr (std::signed_integral<T> &&
                      (std::same_as<P, prim::Add> || std::same_as<P, prim::Sub> || std::same_as<P, prim::Mul> ||
                       std::same_as<P, prim::Neg> || std::same_as<P, prim::Square>)) {
            result[i] = static_cast<T>(P::value(static_cast<std::uint64_t>(operands[i])...));
        } else {
            result[i] = P::value(operands[i]...);
        }
    }
}

template <std::size_t Width>
using PackOrFloat = std::conditional_t<Width == 1, float, num::Pack<std::max<std::size_t>(Width, 4)>>;

/// `Span` columns of one row of a product, in registers. The last is the narrowest that holds what is left, and it may
/// reach back into the one before.
template <Policy Rules, std::size_t Terms, std::size_t Columns, std::size_t Span>
void multiply_row(float* out, const float* row, const float* matrix) {
    constexpr std::size_t width = num::pack_within(Columns);
    constexpr std::size_t whole = (Span - 1) / width;
    constexpr std::size_t last = std::min(width, std::bit_ceil(std::max<std::size_t>(Span - whole * width, 4)));
    [&]<std::size_t... I>(std::index_sequence<I...>) {
        using Sums = std::tuple < PackOrFloat<I<whole ? width : last>...>;
        constexpr std::array columns{static_cast<std::ptrdiff_t>(I < whole ? I * width : Span - last)...};
        const auto step = [&](const Sums& sums, std::size_t k) {
            const auto add = [&]<class Pack>(const Pack& sum, std::ptrdiff_t column) {
                Pack right;
                std::memcpy(&right, matrix + k * Columns + column, sizeof right);
                return prim::add_product(Rules, sum, Pack{row[k]}, right);
            };
            return Sums{add(std::get<I>(sums), columns[I])...};
        };
        const auto add = [](const Sums& a, const Sums& b) { return Sums{std::get<I>(a) + std::get<I>(b)...}; };
        const Sums sums = Rules.across.fold(Terms, Sums{}, step, add);
        const auto store = [&](auto sum, std::ptrdiff_t column) { std::memcpy(out + column, &sum, sizeof sum); };
        (store(std::get<I>(sums), columns[I]), ...);
    }(std::make_index_sequence<whole + 1>{});
}

/// A product by one matrix, with several columns at a time in registers.
template <Policy Rules, std::size_t... Lengths, std::size_t Terms, std::size_t Columns>
[[gnu::flatten]] void multiply(Dense<float, Lengths...> result, auto left, Dense<const float, Terms, Columns> right) {
    constexpr std::size_t width = num::pack_within(Columns);
    constexpr std::size_t packs = (Columns + width - 1) / width;
    constexpr std::size_t tiles = (packs + 11) / 12;
    constexpr std::size_t span = (packs + tiles - 1) / tiles * width;
    constexpr std::size_t rest = (Columns - 1) / span * span;
    for (std::size_t i = 0; i != Shape<Lengths...>::size / Columns; ++i) {
        float* out = &result[i * Columns];
        const float* row = left.data + i * Terms;
        for (std::size_t j = 0; j != rest; j += span)
            multiply_row<Rules, Terms, Columns, span>(out + j, row, right.data + j);
        multiply_row<Rules, Terms, Columns, Columns - rest>(out + rest, row, right.data + rest);
    }
}

/// Any other primitive. Indices have passed `in_range`.
template <Policy Rules, auto P, class T, std::size_t... Lengths, class... Operands>
[[gnu::flatten]] void apply(Dense<T, Lengths...> result, Operands... operands) {
    if constexpr (P.indexed && P.linear) {
        P.template run<T, true>(Rules, result.span(), operands.span()...);
    } else {
        P.run(Rules, result.span(), operands.span()...);
    }
}

/// Copies a result, which is never in the caller's memory, to there.
template <class T, std::size_t... Lengths>
[[gnu::flatten]] void deliver(Dense<const T, Lengths...> result, T* to) {
    map<Convert<T>>(Dense<T, Lengths...>{to}, result);
}

template <std::size_t... Lengths>
constexpr bool in_range(Dense<const int, Lengths...> indices, std::size_t length) {
    return std::all_of(indices.data, indices.data + Shape<Lengths...>::size,
                       [=](int index) { return static_cast<std::size_t>(index) < length; });
}

/// Whether two values have the same bits, with all NaNs taken as one.
template <class T, std::size_t... Lengths>
bool same_bits(Dense<const T, Lengths...> a, const T* b) {
    return std::equal(a.data, a.data + Shape<Lengths...>::size, b, [](T x, T y) {
        if constexpr (Native<T>) {
            return std::bit_cast<num::Bits<T>>(x) == std::bit_cast<num::Bits<T>>(y) || (std::isnan(x) && std::isnan(y));
        } else {
            return x == y;
        }
    });
}

/// Whether this processor, compiler and C library compute as certificates assume, under the modes that are set now.
inline bool is_ieee() {
    const auto hidden = [](float x) {
        const volatile float held = x;
        return held;
    };
    const auto is = [](float x, float wanted) {
        return std::bit_cast<std::uint32_t>(x) == std::bit_cast<std::uint32_t>(wanted);
    };
    const float above = hidden(0x1.000002p0F);
    const bool ties_to_even = is(hidden(1) + hidden(0x1p-24F), 1) && is(above + hidden(0x1p-24F), 0x1.000004p0F);
    const bool subnormals =
        is(hidden(0x1p-126F) * hidden(0.5F), 0x1p-127F) && is(hidden(0x1p-149F) * hidden(0x1p30F), 0x1p-119F);
    const bool not_contracted = is(num::mul(above, above) - hidden(0x1.000004p0F), 0);
    // The second sum lies just under a tie, onto which a detour through binary64 would round it.
    const bool fused = is(num::fma(above, above, hidden(-0x1.000004p0F)), 0x1p-46F) &&
                       is(num::fma(above, hidden(0x1.fffffcp-25F), above), above);
    const bool correctly_rounded =
        is(num::div(hidden(5), hidden(3)), 0x1.aaaaaap0F) && is(num::sqrt(hidden(2)), 0x1.6a09e6p0F);
    return ties_to_even && subnormals && not_contracted && fused && correctly_rounded;
}

}  // namespace tenon::firmware
