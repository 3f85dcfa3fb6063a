// tanh, the logistic function, softplus and erf, written once for scalars and SIMD lanes.
#pragma once

#include "tenon/scalar/exp_log.hpp"

namespace tenon::num {
namespace detail {

/// log(erfc(x)) / x from 0 to `end`, beyond which erf rounds to 1. The fit is minimax in the relative error of erf.
template <Native L>
struct ErfFit;

template <>
struct ErfFit<float> {
    static constexpr float end = 4;
    static constexpr std::array rate{-1.12837923F,     -0.636615634F,  -0.102821335F,   0.0193428937F,
                                     -0.000236299064F, -0.0012295082F, 0.000373175077F, -3.96546675e-05F};
};

template <>
struct ErfFit<double> {
    static constexpr double end = 6;
    static constexpr std::array rate{
        -1.1283791670955126,    -0.6366197723676036,    -0.10277260330034023,    0.019128446967619894,
        0.00020919518828523307, -0.001696210283856338,  0.0005901458304985559,   -2.5952401327613135e-05,
        -6.429593741919645e-05, 2.933302847826721e-05,  -2.8075892007694157e-06, -3.5533631740872492e-06,
        2.421181837007999e-06,  -8.485246020094899e-07, 1.7161573446635298e-07,  -7.436612422249921e-09,
        -8.058845946088749e-09, 3.216328918670084e-09,  -6.920282447263178e-10,  9.686323472655666e-11,
        -8.841043585972487e-12, 4.818899227572555e-13,  -1.1958112166835902e-14};
};

/// exp(x) - 1 without cancellation, for functions that level off as |x| grows, and so long before an overflow.
template <Ieee T>
constexpr T exp_minus_one(const T& x) {
    const auto [n, r, series] = ExpParts<T, true>{x};
    const T scale = n.power();
    return num::fma(mul(scale, r), series, scale - T(1));
}

/// |x|, or `limit` if that is less. NaN stays.
template <Ieee T>
constexpr T size_up_to(const T& x, Lane<T> limit) {
    return num::min(num::abs(x), T{limit});
}

/// exp(-|x|).
template <Transcendental T>
constexpr T decay(const T& x) {
    if constexpr (!Ieee<T>) {
        return T::exp(-num::abs(x));
    } else {
        return exp_within_limit(
            num::max(edit_bits<0>(x, ~Bits<T>{}, Format<Lane<T>>::sign_mask), T{-exp_limit<Lane<T>>}));
    }
}

}  // namespace detail

template <Transcendental T>
constexpr T tanh(const T& x) {
    if constexpr (!Ieee<T>) {
        return T::tanh(x);
    } else {
        const T size = detail::size_up_to(x, 20);
        const T m = detail::exp_minus_one(size + size);
        return num::div(mul(m, sign_of(x)), m + T(2));
    }
}

/// 1 / (1 + exp(-x)).
template <Transcendental T>
constexpr T sigmoid(const T& x) {
    const T small = detail::decay(x);
    return num::div(num::select(x < T(0), small, T(1)), T(1) + small);
}

/// log(1 + exp(x)).
template <Transcendental T>
constexpr T softplus(const T& x) {
    const T small = detail::decay(x);
    const T sum = T(1) + small;
    const T lost = small - (sum - T(1));
    return num::select(x < T(0), T(0), x) + (num::log(sum) + num::div(lost, sum));
}

template <Transcendental T>
constexpr T erf(const T& x) {
    if constexpr (!Ieee<T>) {
        return T::erf(x);
    } else {
        using Fit = detail::ErfFit<Lane<T>>;
        const T size = detail::size_up_to(x, Fit::end);
        return num::copysign(detail::exp_minus_one(mul(size, polynomial(size, Fit::rate))), x);
    }
}

}  // namespace tenon::num
