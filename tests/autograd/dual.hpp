// An oracle for derivatives: nested dual numbers over binary128. It uses nothing of Tenon.
#pragma once

#include <boost/multiprecision/cpp_bin_float.hpp>

namespace oracle {

using Quad = boost::multiprecision::cpp_bin_float_quad;

/// value + slope e, where e^2 = 0. Each level of nesting has an e of its own.
template <class T>
struct Dual {
    T value;
    T slope;

    Dual(double number = 0) : value(number), slope(0) {}
    Dual(const T& a, const T& b) : value(a), slope(b) {}

    friend Dual operator+(const Dual& a, const Dual& b) { return {a.value + b.value, a.slope + b.slope}; }
    friend Dual operator-(const Dual& a, const Dual& b) { return {a.value - b.value, a.slope - b.slope}; }
    friend Dual operator*(const Dual& a, const Dual& b) {
        return {a.value * b.value, a.value * b.slope + a.slope * b.value};
    }
    friend Dual operator/(const Dual& a, const Dual& b) {
        return {a.value / b.value, (a.slope * b.value - a.value * b.slope) / (b.value * b.value)};
    }

    friend Dual exp(const Dual& x) {
        const T power = exp(x.value);
        return {power, power * x.slope};
    }
    friend Dual log(const Dual& x) { return {log(x.value), x.slope / x.value}; }
    friend Dual sin(const Dual& x) { return {sin(x.value), cos(x.value) * x.slope}; }
    friend Dual cos(const Dual& x) { return {cos(x.value), 0 - sin(x.value) * x.slope}; }
};

/// `Depth` levels.
template <std::size_t Depth>
struct Nested : std::type_identity<Dual<typename Nested<Depth - 1>::type>> {};
template <>
struct Nested<0> : std::type_identity<Quad> {};

/// value + slopes[0] e0 + slopes[1] e1 + ...
template <std::size_t Depth>
typename Nested<Depth>::type seeded(const Quad& value, const std::array<double, 5>& slopes = {}) {
    if constexpr (Depth == 0) {
        return value;
    } else {
        return {seeded<Depth - 1>(value, slopes), seeded<Depth - 1>(slopes[Depth - 1])};
    }
}

/// The coefficient of the product of all the e.
inline Quad mixed(const Quad& x) { return x; }
template <class T>
Quad mixed(const Dual<T>& x) {
    return mixed(x.slope);
}

// The other functions are their definitions, so they need no rules.

template <class T>
T root(const T& x) {
    return exp(log(x) / 2);
}
template <class T>
T logistic(const T& x) {
    return 1 / (1 + exp(0 - x));
}
template <class T>
T hyperbolic_tangent(const T& x) {
    return 2 * logistic(T(2 * x)) - 1;
}

}  // namespace oracle
