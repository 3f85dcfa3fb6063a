// The exponential function.
#pragma once

#include "tenon/ops/functions/extrema.hpp"
#include "tenon/scalar/exp_log.hpp"

namespace tenon {
namespace prim {

struct Exp : Elementwise<1> {
    static constexpr std::string_view name = "exp";
    static constexpr auto curvature = bound::Curvature::convex;
    static constexpr bound::Accuracy accuracy{0x1p-21, bound::least_normal};

    template <num::Transcendental T>
    static constexpr T value(const T& x) {
        return num::exp(x);
    }
    static Value chain(const Site& at, std::size_t /*i*/, const auto& factor) { return factor * at.out; }

    /// Increasing, never negative, and its own slope.
    static bound::Bound enclose(const auto& x) {
        const auto y = bound::increasing(Exp{}, x, bound::at_most(exp(x.upper), accuracy), accuracy);
        return {max(y.lower, 0), y.upper, y.error};
    }
};

}  // namespace prim

TENON_UNARY(exp, prim::Exp)

}  // namespace tenon
