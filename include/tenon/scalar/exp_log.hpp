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
#pragma GCC unroll 32
    for (std::size_t i = 2; i <= Count; ++i) total = num::fma(total, x, T{coefficients[Count - i]});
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

/// Minimax fits of (exp(r) - 1 - r) / r^2, for |r| <= ln(2) / 2.
template <Native L>
inline constexpr auto exp_series = std::array{0.5,
                                              0.16666666666666677,
                                              0.04166666666666667,
                                              0.008333333333321648,
                                              0.0013888888888897142,
                                              0.00019841269885860396,
                                              2.480158728063128e-05,
                                              2.755724456905718e-06,
                                              2.755732297503371e-07,
                                              2.510889993657301e-08,
                                              2.089706967419243e-09};
template <>
inline constexpr auto exp_series<float> =
    std::array{0.49999997F, 0.16666545F, 0.0416674875F, 0.00836641062F, 0.00138661067F};

/// 2/3, 2/5, ...: the series of (2 atanh(s) - 2s) / s^3 in s^2, for |s| <= 0.172.
template <Native L>
inline constexpr auto log_series = [] {
    std::array<L, std::same_as<L, float> ? 4 : 10> terms{};
    for (std::size_t i = 0; i < terms.size(); ++i) terms[i] = static_cast<L>(2 / static_cast<double>(2 * i + 3));
    return terms;
}();

/// A small integer n, held such that its low bits are the exponent field of 2^n if that is normal.
template <Ieee T>
struct Exponent {
    static constexpr Lane<T> shift = integer_shift<Lane<T>> + Format<Lane<T>>::bias;
    T shifted;

    static constexpr Exponent nearest(const T& x, Lane<T> scale) { return {num::fma(x, T{scale}, T{shift})}; }
    constexpr T value() const { return shifted - T{shift}; }
    constexpr T power() const { return edit_bits<Format<Lane<T>>::fraction_bits>(shifted); }
};

/// exp(x) as 2^n (1 + r series). With a `Short` ln 2, the relative error grows with n.
template <Ieee T, bool Short = false>
struct ExpParts {
    Exponent<T> n;
    T r;
    T series;

    constexpr explicit ExpParts(const T& x)
        : n{Exponent<T>::nearest(x, std::numbers::log2e_v<Lane<T>>)},
          r{Short ? less(ln2_high<Lane<T>>, x) : less(ln2_low<Lane<T>>, less(ln2_high<Lane<T>>, x))},
          series{num::fma(polynomial(r, exp_series<Lane<T>>), r, T(1))} {}

    /// x - n step.
    constexpr T less(Lane<T> step, const T& x) const { return num::fma(n.value(), T{-step}, x); }
};

/// Beyond it the exponential is 0 or infinite.
template <Native L>
inline constexpr L exp_limit = L{0.875} * Format<L>::bias;

template <Ieee T>
constexpr T exp_within_limit(const T& x) {
    const auto [n, r, series] = ExpParts<T>{x};
    // Two factors reach the subnormals and infinity.
    const auto half = Exponent<T>::nearest(n.value(), Lane<T>{0.5});
    const Exponent<T> rest{n.shifted - half.value()};
    return mul(num::fma(series, mul(r, half.power()), half.power()), rest.power());
}

}  // namespace detail

template <Transcendental T>
constexpr T exp(const T& x) {
    if constexpr (!Ieee<T>) {
        return T::exp(x);
    } else {
        const T limit{detail::exp_limit<Lane<T>>};
        return detail::exp_within_limit(num::max(num::min(x, limit), -limit));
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
