// sin and cos of any finite number, written once for scalars and SIMD lanes.
#pragma once

#include "tenon/scalar/exp_log.hpp"

namespace tenon::num {
namespace detail {

/// The first 1,216 bits of 1 / (2 pi).
inline constexpr std::array<std::uint64_t, 19> turns_per_radian{
    0x28be60db9391054a, 0x7f09d5f47d4d3770, 0x36d8a5664f10e410, 0x7f9458eaf7aef158, 0x6dc91b8e909374b8,
    0x01924bba82746487, 0x3f877ac72c4a69cf, 0xba208d7d4baed121, 0x3a671c09ad17df90, 0x4e64758e60d4ce7d,
    0x272117e2ef7e4a0e, 0xc7fe25fff7816603, 0xfbcbc462d6829b47, 0xdb4d9fb3c9f2c26d, 0xd3d18fd9a797fa8b,
    0x5d49eeb1faf97c5e, 0xcf41ce7de294a4ba, 0x9afed7ec47e35742, 0x1580cc11bf1edaea};

/// The 64 bits of 1 / (2 pi) that follow the first `skipped` after the point, for `skipped` above -64.
constexpr std::uint64_t turn_bits(int skipped) {
    if (skipped <= 0) return turns_per_radian[0] >> -skipped;
    const auto word = static_cast<std::size_t>(skipped / 64);
    return turns_per_radian[word] << skipped % 64 | turns_per_radian[word + 1] >> 1 >> (63 - skipped % 64);
}

/// The angle within pi / 2 of zero whose sine is sin(x), or cos(x), by Payne and Hanek's method. It is for |x| >= 1.
template <bool Cosine>
constexpr double reduce_large(double x) {
    using F = Format<double>;
    const auto bits = std::bit_cast<std::uint64_t>(x);
    const int field = static_cast<int>((bits & ~F::sign_mask) >> F::fraction_bits);
    if (field < F::bias || field > 2 * F::bias) return std::numeric_limits<double>::quiet_NaN();
    const std::uint64_t significand = (bits & F::fraction_mask) + F::fraction_mask + 1;
    const int exponent = field - F::bias - F::fraction_bits;

    // The fraction of a turn, in units of 2^-64. Whole turns overflow away.
    const std::uint64_t low = turn_bits(exponent + 64);
    const std::uint64_t middle = (significand & 0xffffffff) * (low >> 32) >> 32;
    std::uint64_t turn = significand * turn_bits(exponent) + (significand >> 32) * (low >> 32) + middle +
                         ((significand >> 32) * (low & 0xffffffff) >> 32);
    constexpr std::uint64_t quarter = std::uint64_t{1} << 62;
    turn = (x < 0 ? -turn : turn) + (Cosine ? quarter : 0);
    if (turn - quarter < 2 * quarter) turn = 2 * quarter - turn;
    return mul(static_cast<double>(static_cast<std::int64_t>(turn)), std::numbers::pi * 0x1p-63);
}

/// -1/3!, 1/5!, ...: the series of (sin(r) - r) / r^3 in r^2, for |r| <= pi / 2.
template <Native L>
inline constexpr auto sin_series = [] {
    std::array<L, std::same_as<L, float> ? 6 : 11> terms{};
    double term = 1;
    for (std::size_t i = 0; i < terms.size(); ++i)
        terms[i] = static_cast<L>(term /= -static_cast<double>((2 * i + 2) * (2 * i + 3)));
    return terms;
}();

/// pi as a sum of three.
template <Native L>
inline constexpr std::array pi_parts{0x1.921fb54442d18p+1, 0x1.1a62633145c07p-53, -0x1.f1976b7ed8fbcp-109};
template <>
inline constexpr std::array pi_parts<float>{0x1.921fb6p+1F, -0x1.777a5cp-24F, -0x1.ee59dap-49F};

template <bool Cosine, Ieee T>
constexpr T sine(const T& x) {
    using L = Lane<T>;
    const auto large = T{std::same_as<L, float> ? L{0x1p16} : L{0x1p32}} < num::abs(x);

    // sin(x) = (-1)^n sin(x - n pi), and cos(x) = (-1)^n sin(x - (n - 1/2) pi).
    const T half{Cosine ? L{0.5} : L{0}};
    const T shift{integer_shift<L>};
    T r = num::select(large, T(0), x);
    const T shifted = num::fma(r, T{std::numbers::inv_pi_v<L>}, half) + shift;
    const T multiple = (shifted - shift) - half;
    for (const L part : pi_parts<L>) r = num::fma(multiple, T{-part}, r);
    r = mul(r, edit_bits<8 * sizeof(L) - 1>(shifted, ~Bits<T>{}, Format<L>::one_bits));

    const auto reduce = [](L lane) { return static_cast<L>(reduce_large<Cosine>(static_cast<double>(lane))); };
    if constexpr (std::same_as<decltype(large), const bool>) {
        if (large) r = T{reduce(static_cast<L>(x))};
    } else if (T::any(large)) {
        r = num::select(large, T::each(x, reduce), r);
    }
    const T square = mul(r, r);
    const T y = num::fma(mul(r, square), polynomial(square, sin_series<L>), r);
    return num::select(T(1) < num::abs(y), sign_of(y), num::select(square == T(0), Cosine ? r : x, y));
}

}  // namespace detail

template <Transcendental T>
constexpr T sin(const T& x) {
    if constexpr (Ieee<T>) {
        return detail::sine<false>(x);
    } else {
        return T::sin(x);
    }
}

template <Transcendental T>
constexpr T cos(const T& x) {
    if constexpr (Ieee<T>) {
        return detail::sine<true>(x);
    } else {
        return T::cos(x);
    }
}

}  // namespace tenon::num
