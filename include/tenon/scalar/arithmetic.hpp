// The scalar operations that kernels are written in, for built-in numbers, number classes and SIMD lanes alike.
// A class takes part through its operators and through static members with the names used here.
#pragma once

#include <bit>
#include <cmath>

#include "tenon/scalar/soft_fma.hpp"

namespace tenon::num {

/// Hides a rounded result from the optimiser, so that it is not fused into a later addition under any flags.
template <class T>
constexpr T rounded(T x) {
    if constexpr (Native<T>) {
        if (!std::is_constant_evaluated()) {
            [](T& value) {
#if defined(__x86_64__)
                asm("" : "+x"(value));
#elif defined(__aarch64__)
                asm("" : "+w"(value));
#else
                asm("" : "+m"(value));
#endif
            }(x);
        }
    }
    return x;
}

template <class T>
constexpr T mul(const T& a, const T& b) {
    if constexpr (std::same_as<T, bool>) {
        return a && b;
    } else {
        return rounded(static_cast<T>(a * b));
    }
}

template <class T>
constexpr T div(const T& a, const T& b) {
    return rounded(static_cast<T>(a / b));
}

/// a * b + c with one rounding. A type without an `fma` member is taken to be exact.
template <class T>
constexpr T fma(const T& a, const T& b, const T& c) {
    if constexpr (Native<T>) {
#if defined(__clang__) && defined(__SIZEOF_INT128__)
        if (std::is_constant_evaluated()) return soft_fma(a, b, c);
#endif
        return std::fma(a, b, c);
    } else if constexpr (requires { T::fma(a, b, c); }) {
        return T::fma(a, b, c);
    } else {
        return static_cast<T>(a * b + c);
    }
}

/// `mask ? a : b`, lane by lane.
template <class Mask, class T>
constexpr T select(const Mask& mask, const T& a, const T& b) {
    if constexpr (std::same_as<Mask, bool>) {
        return mask ? a : b;
    } else {
        return T::select(mask, a, b);
    }
}

/// A class with a `max`, a `min` and an `abs` of its own.
template <class T>
concept HasExtrema = requires(T x) { T::max(x, T::min(x, T::abs(x))); };

/// The larger, or NaN if either is. Of two equal values it is `a`.
template <class T>
constexpr T max(const T& a, const T& b) {
    if constexpr (HasExtrema<T>) return T::max(a, b);
    return num::select(a < b, b, num::select(b == b, a, b));  // NOLINT(misc-redundant-expression)
}

/// The smaller, or NaN if either is. Of two equal values it is `a`.
template <class T>
constexpr T min(const T& a, const T& b) {
    if constexpr (HasExtrema<T>) return T::min(a, b);
    return num::select(b < a, b, num::select(b == b, a, b));  // NOLINT(misc-redundant-expression)
}

template <class T>
constexpr T abs(const T& x) {
    if constexpr (HasExtrema<T>) return T::abs(x);
    return num::select(x <= T(0), static_cast<T>(T(0) - x), x);
}

template <class T>
concept HasSqrt = Native<T> || requires(T x) { T::sqrt(x); };

template <HasSqrt T>
constexpr T sqrt(const T& x) {
    if constexpr (Native<T>) {
        return std::sqrt(x);
    } else {
        return T::sqrt(x);
    }
}

/// `float`, `double`, or a class whose `Lane` is one of them and which can work on its bit pattern.
template <class T>
concept Ieee = Native<T> || Native<typename T::Lane>;

namespace detail {

template <class T>
struct LaneOf {
    using type = typename T::Lane;
};
template <Native T>
struct LaneOf<T> {
    using type = T;
};

}  // namespace detail

template <Ieee T>
using Lane = typename detail::LaneOf<T>::type;

template <Ieee T>
using Bits = typename Format<Lane<T>>::Bits;

/// The number whose pattern is that of `x`, shifted left (right if `By` is negative), masked by `keep`, with the
/// bits of `set` turned on.
template <int By, Ieee T>
constexpr T edit_bits(const T& x, Bits<T> keep = ~Bits<T>{}, Bits<T> set = 0) {
    if constexpr (!Native<T>) {
        return T::template edit_bits<By>(x, keep, set);
    } else if constexpr (By >= 0) {
        return std::bit_cast<T>((std::bit_cast<Bits<T>>(x) << By & keep) | set);
    } else {
        return std::bit_cast<T>((std::bit_cast<Bits<T>>(x) >> -By & keep) | set);
    }
}

/// 1 or -1, by the sign bit.
template <Ieee T>
constexpr T sign_of(const T& x) {
    return edit_bits<0>(x, Format<Lane<T>>::sign_mask, Format<Lane<T>>::one_bits);
}

/// The magnitude of `size` with the sign bit of `x`.
template <Ieee T>
constexpr T copysign(const T& size, const T& x) {
    if constexpr (requires { T::copysign(size, x); }) return T::copysign(size, x);
    return mul(num::abs(size), sign_of(x));
}

}  // namespace tenon::num
