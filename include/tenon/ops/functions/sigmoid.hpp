// The logistic function, 1 / (1 + exp(-x)).
#pragma once

#include "tenon/ops/functions/exp.hpp"
#include "tenon/scalar/sigmoids.hpp"

namespace tenon {
namespace prim {

struct Sigmoid : Elementwise<1> {
    static constexpr std::string_view name = "sigmoid";
    static constexpr auto curvature = bound::Curvature::convex_then_concave;
    static constexpr bound::Accuracy accuracy{0x1p-21, 0x1p-22};  // ONNX Runtime gives 0 at -18

    template <num::Transcendental T>
    static constexpr T value(const T& x) {
        return num::sigmoid(x);
    }
    static Value chain(const auto& at, std::size_t /*i*/, const auto& factor) {
        return factor * (at.out * (1 - at.out));
    }

    /// The slope is at most 1/4, and at most exp(-|x|). No implementation is taken to return a negative number.
    static bound::Bound enclose(const auto& x) {
        const decltype(x.lower) tail = exp(-decltype(x.lower){bound::mignitude(x)});
        const auto y = bound::increasing(Sigmoid{}, x, min(bound::at_most(tail, Exp::accuracy), 0.25), accuracy);
        return {max(y.lower, 0), y.upper, y.error};
    }
};

}  // namespace prim

TENON_UNARY(sigmoid, prim::Sigmoid)

}  // namespace tenon
