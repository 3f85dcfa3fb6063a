// The hyperbolic tangent.
#pragma once

#include "tenon/ops/functions/exp.hpp"
#include "tenon/scalar/sigmoids.hpp"

namespace tenon {
namespace prim {

struct Tanh : Elementwise<1> {
    static constexpr std::string_view name = "tanh";
    static constexpr auto curvature = bound::Curvature::convex_then_concave;
    static constexpr bound::Accuracy accuracy{0x1p-21, 0x1p-22};  // ONNX Runtime's RNN is 3 * 2^-24 off near 0

    template <num::Transcendental T>
    static constexpr T value(const T& x) {
        return num::tanh(x);
    }
    static Value chain(const auto& at, std::size_t /*i*/, const auto& factor) { return factor * (1 - square(at.out)); }

    /// The slope is 1 - tanh^2, which is at most 1 and at most 4 exp(-2|x|).
    static bound::Bound enclose(const auto& x) {
        const decltype(x.lower) tail = exp(-2 * decltype(x.lower){bound::mignitude(x)});
        return bound::increasing(Tanh{}, x, min(4 * bound::at_most(tail, Exp::accuracy), 1), accuracy);
    }
};

}  // namespace prim

TENON_UNARY(tanh, prim::Tanh)

}  // namespace tenon
