// tanh, the logistic function, softplus and erf, written once for scalars and SIMD lanes.
#pragma once

#include "tenon/scalar/exp_log.hpp"

namespace tenon::num {
namespace detail {

/// Chebyshev fits: erf(x) / x in x^2, for |x| <= 1; and erfc(x) exp(x^2) in (x - 2) / (x + 2), from 1 to `end`,
/// beyond which erf rounds to 1.
template <Native L>
struct ErfFit;

template <>
struct ErfFit<float> {
    static constexpr float end = 4;
    static constexpr std::array near{1.12837917F,    -0.376126267F,    0.112835947F,   -0.026854212F,
                                     0.00518908742F, -0.000801686429F, 7.87587506e-05F};
    static constexpr std::array far{0.255395676F,   -0.42718599F,   0.241658202F,    -0.0789683061F,
                                    0.00373237176F, 0.00681114013F, -0.000837975439F};
};

template <>
struct ErfFit<double> {
    static constexpr double end = 6;
    static constexpr std::array near{1.1283791670955126,      -0.3761263890318375,     0.11283791670954879,
                                     -0.026866170645076792,   0.0052239776248180145,   -0.000854832698083379,
                                     0.0001205533111164271,   -1.4925595266831182e-05, 1.6461000484121368e-06,
                                     -1.6350312701054695e-07, 1.4659775274047436e-08,  -1.1372848856791674e-09,
                                     5.957176147748911e-11};
    static constexpr std::array far{0.25539567631050575,     -0.4271858474139585,    0.24165819424246585,
                                    -0.07897858101570611,    0.0037328924043978336,  0.006997461736971578,
                                    -0.00084714325299195,    -0.0009819769411038642, 4.355558686575482e-05,
                                    0.00017435947400205157,  2.7527175557227246e-05, -2.7562209161129353e-05,
                                    -1.3998283772784976e-05, 1.3058577122278017e-06, 4.011749647325067e-06,
                                    1.272567661840228e-06,   -1.1352571477273627e-06};
};

/// |x|, or `limit` if that is less. NaN stays.
template <Ieee T>
constexpr T size_up_to(const T& x, Lane<T> limit) {
    const T size = num::abs(x);
    return num::select(T{limit} < size, T{limit}, size);
}

}  // namespace detail

template <Transcendental T>
constexpr T tanh(const T& x) {
    if constexpr (!Ieee<T>) {
        return T::tanh(x);
    } else {
        // tanh(a) = m / (m + 2), with m = exp(2a) - 1 formed without cancellation.
        const T size = detail::size_up_to(x, 20);
        const auto [n, r, series] = detail::ExpParts<T>{size + size};
        const T scale = detail::power_of_two(n);
        const T m = num::fma(mul(scale, r), series, scale - T(1));
        return mul(num::div(m, m + T(2)), sign_of(x));
    }
}

/// 1 / (1 + exp(-x)).
template <Transcendental T>
constexpr T sigmoid(const T& x) {
    const T small = num::exp(-num::abs(x));
    return num::div(num::select(x < T(0), small, T(1)), T(1) + small);
}

/// log(1 + exp(x)).
template <Transcendental T>
constexpr T softplus(const T& x) {
    const T small = num::exp(-num::abs(x));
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
        const T square = mul(size, size);
        const T near = mul(size, polynomial(square, Fit::near));
        const auto [n, r, series] = detail::ExpParts<T>{-square};  // `exp`, without its care for the extremes
        const T bell = mul(num::fma(series, r, T(1)), detail::power_of_two(n));
        const T far = num::fma(-bell, polynomial(num::div(size - T(2), size + T(2)), Fit::far), T(1));
        return mul(num::select(size < T(1), near, far), sign_of(x));
    }
}

}  // namespace tenon::num
