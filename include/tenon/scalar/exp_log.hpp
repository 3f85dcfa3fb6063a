// exp and log, written once for scalars and SIMD lanes, so that both give the same bits.
#pragma once

#include <array>
#include <numbers>

#include "tenon/scalar/arithmetic.hpp"

namespace tenon::num {

/// A type with the elementary functions: from the polynomials here if it is `Ieee`, or else from its own members.
template <class T>
concept Transcendental = Ieee<T> || requires(T x) { T::exp(x); };

/// The polynomial with these coefficients, lowest degree first, by Horner's rule.
template <Ieee T, std::size_t Count>
constexpr T polynomial(const T& x, const std::array<Lane<T>, Count>& coefficients) {
    T total{coefficients[Count - 1]};
    for (std::size_t i = Count - 1; i-- > 0;) total = num::fma(total, x, T{coefficients[i]});
    return total;
}

namespace detail {

/// Adding this rounds a small number to an integer and leaves that in the low bits.
template <Native L>
inline constexpr L integer_shift = L{1.5} / std::numeric_limits<L>::epsilon();

/// ln 2 as the nearest `L` and the rest.
template <Native L>
inline constexpr L ln2_high = std::numbers::ln2_v<L>;
template <Native L>
inline constexpr L ln2_low = static_cast<L>(std::numbers::ln2 - double{ln2_high<L>} + 0x1.abc9e3b39803fp-56);

/// 1/1!, 1/2!, ...: the series of (exp(r) - 1) / r, for |r| <= ln(2) / 2.
template <Native L>
inline constexpr auto exp_series = [] {
    std::array<L, std::same_as<L, float> ? 7 : 13> terms{};
    double factorial = 1;
    for (std::size_t i = 0; i < terms.size(); ++i)
        terms[i] = static_cast<L>(1 / (factorial *= static_cast<double>(i + 1)));
    return terms;
}();

/// 2/3, 2/5, ...: the series of (2 atanh(s) - 2s) / s^3 in s^2, for |s| <= 0.172.
template <Native L>
inline constexpr auto log_series = [] {
    std::array<L, std::same_as<L, float> ? 4 : 10> terms{};
    for (std::size_t i = 0; i < terms.size(); ++i) terms[i] = static_cast<L>(2 / static_cast<double>(2 * i + 3));
    return terms;
}();

/// The integer nearest to x * scale.
template <Ieee T>
constexpr T nearest_integer(const T& x, Lane<T> scale) {
    const T shift{integer_shift<Lane<T>>};
    return num::fma(x, T{scale}, shift) - shift;
}

/// 2^n, for an integer n in the normal range.
template <Ieee T>
constexpr T power_of_two(const T& n) {
    using F = Format<Lane<T>>;
    return edit_bits<F::fraction_bits>(n + T{integer_shift<Lane<T>> + F::bias});
}

/// exp(x) as 2^n (1 + r series).
template <Ieee T>
struct ExpParts {
    T n;
    T r;
    T series;

    constexpr explicit ExpParts(const T& x)
        : n{nearest_integer(x, std::numbers::log2e_v<Lane<T>>)},
          r{num::fma(n, T{-ln2_low<Lane<T>>}, num::fma(n, T{-ln2_high<Lane<T>>}, x))},
          series{polynomial(r, exp_series<Lane<T>>)} {}
};

}  // namespace detail

template <Transcendental T>
constexpr T exp(const T& x) {
    if constexpr (!Ieee<T>) {
        return T::exp(x);
    } else {
        using L = Lane<T>;
        const T limit{L{0.875} * Format<L>::bias};  // beyond it the result is 0 or infinite
        const T clamped = num::select(x < -limit, -limit, num::select(limit < x, limit, x));
        const auto [n, r, series] = detail::ExpParts<T>{clamped};
        const T power = num::fma(series, r, T{L{1}});
        const T half = detail::nearest_integer(n, L{0.5});  // two factors reach the subnormals and infinity
        return mul(mul(power, detail::power_of_two(half)), detail::power_of_two(n - half));
    }
}

template <Transcendental T>
constexpr T log(const T& x) {
    if constexpr (!Ieee<T>) {
        return T::log(x);
    } else {
        using L = Lane<T>;
        using F = Format<L>;
        using Limits = std::numeric_limits<L>;
        constexpr L unit = 1 / Limits::epsilon();
        const T zero{L{0}};
        const T one{L{1}};

        // x = 2^n * (1 + f), with 1 + f between 1/sqrt(2) and sqrt(2).
        const auto subnormal = x < T{Limits::min()};
        const T normal = mul(x, num::select(subnormal, T{unit}, one));
        const T field = edit_bits<-F::fraction_bits>(normal, ~Bits<T>{}, std::bit_cast<Bits<T>>(unit)) - T{unit};
        const T mantissa = edit_bits<0>(normal, F::fraction_mask, F::one_bits);
        const auto high = T{std::numbers::sqrt2_v<L>} < mantissa;
        const T n = field - num::select(subnormal, T{L{F::bias + F::fraction_bits}}, T{L{F::bias}}) +
                    num::select(high, one, zero);
        const T f = num::fma(mantissa, num::select(high, T{L{0.5}}, one), -one);

        // log(1 + f) = 2 atanh(s) with s = f / (2 + f), and 2s = f - s f.
        const T s = num::div(f, f + T{L{2}});
        const T square = mul(s, s);
        const T reduced = num::fma(s, num::fma(square, polynomial(square, detail::log_series<L>), -f), f);
        const T result = num::fma(n, T{detail::ln2_high<L>}, num::fma(n, T{detail::ln2_low<L>}, reduced));
        const T infinity{Limits::infinity()};
        return num::select(zero < x, num::select(x < infinity, result, x),
                           num::select(x == zero, -infinity, T{Limits::quiet_NaN()}));
    }
}

}  // namespace tenon::num
