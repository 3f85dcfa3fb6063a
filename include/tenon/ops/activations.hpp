// Activation functions that are composites. The primitive ones are in "tenon/ops/functions.hpp".
#pragma once

#include <numbers>

#include "tenon/ops/functions.hpp"

namespace tenon {

/// x Phi(x), with the exact normal distribution function.
template <Mappable X>
constexpr Owned<X> gelu(const X& x) {
    return x * (0.5 + 0.5 * erf(x * (std::numbers::sqrt2 / 2)));
}

/// x sigmoid(x).
template <Mappable X>
constexpr Owned<X> silu(const X& x) {
    return x * sigmoid(x);
}

/// x tanh(softplus(x)).
template <Mappable X>
constexpr Owned<X> mish(const X& x) {
    return x * tanh(softplus(x));
}

/// x where it is positive, and `slope` x elsewhere.
template <Mappable X>
constexpr Owned<X> leaky_relu(const X& x, double slope = 0.01) {
    const auto positive = relu(x);
    return positive + slope * (x - positive);
}

/// x where it is positive, and `alpha` (exp(x) - 1) elsewhere.
template <Mappable X>
constexpr Owned<X> elu(const X& x, double alpha = 1) {
    const auto positive = relu(x);
    // `min` never wins; it shows interval bounds that `exp` stays small.
    return positive + alpha * (exp(min(where(positive, 0, x), 0x1p-9)) - 1);
}

}  // namespace tenon
