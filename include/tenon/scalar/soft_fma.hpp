// Fused multiply-add in integer arithmetic, for constant evaluation: clang has no constexpr one.
#pragma once

#include <algorithm>
#include <bit>
#include <utility>

#include "tenon/scalar/format.hpp"

#if defined(__SIZEOF_INT128__)
namespace tenon::num {
namespace detail {

__extension__ using Wide = unsigned __int128;

/// The number `significand * 2^exponent`, with a sign.
struct Unpacked {
    bool negative;
    Wide significand;
    int exponent;

    constexpr int width() const {
        const auto high = static_cast<std::uint64_t>(significand >> 64);
        return high != 0 ? 128 - std::countl_zero(high)
                         : 64 - std::countl_zero(static_cast<std::uint64_t>(significand));
    }

    /// The same number at another exponent. Bits that drop out leave a 1 in the last place.
    constexpr Unpacked at(int target) const {
        const int drop = std::min(target - exponent, 127);
        if (drop <= 0) return {negative, significand << -drop, target};
        const Wide kept = significand >> drop;
        return {negative, kept | Wide{kept << drop != significand}, target};
    }
};

template <Native T>
constexpr Unpacked unpack(T x) {
    using F = Format<T>;
    const auto bits = std::bit_cast<typename F::Bits>(x);
    const int field = static_cast<int>((bits & ~F::sign_mask) >> F::fraction_bits);
    return {(bits & F::sign_mask) != 0, (bits & F::fraction_mask) + (field > 0 ? F::fraction_mask + 1 : 0),
            std::max(field, 1) - F::bias - F::fraction_bits};
}

/// The nearest `T` to a nonzero number, ties to even.
template <Native T>
constexpr T pack(const Unpacked& x) {
    using F = Format<T>;
    const int field = std::max(x.exponent + x.width() - 1 + F::bias, 1);
    const Wide guarded = x.at(field - F::bias - F::fraction_bits - 2).significand;
    const Wide rounded = (guarded + 1 + (guarded >> 2 & 1)) >> 2;
    const Wide bits = std::min((static_cast<Wide>(field - 1) << F::fraction_bits) + rounded,
                               Wide{2 * F::bias + 1} << F::fraction_bits);
    return std::bit_cast<T>(static_cast<typename F::Bits>(bits | (x.negative ? F::sign_mask : 0)));
}

}  // namespace detail

/// a * b + c, rounded once to nearest.
template <Native T>
constexpr T soft_fma(T a, T b, T c) {
    const auto finite = [](T x) { return x >= std::numeric_limits<T>::lowest() && x <= std::numeric_limits<T>::max(); };
    if (a == 0 || b == 0 || !finite(a) || !finite(b)) return a * b + c;
    if (!finite(c)) return c;
    const detail::Unpacked left = detail::unpack(a);
    const detail::Unpacked right = detail::unpack(b);
    detail::Unpacked large{left.negative != right.negative, left.significand * right.significand,
                           left.exponent + right.exponent};
    if (c == 0) return detail::pack<T>(large);

    detail::Unpacked small = detail::unpack(c);
    const int exponent = std::max(large.exponent + large.width(), small.exponent + small.width()) - 125;
    large = large.at(exponent);
    small = small.at(exponent);
    if (large.significand < small.significand) std::swap(large, small);
    large.significand = large.negative == small.negative ? large.significand + small.significand
                                                         : large.significand - small.significand;
    return large.significand == 0 ? T{0} : detail::pack<T>(large);
}

}  // namespace tenon::num
#endif
