// log(1 + exp(x)), without overflow.
#pragma once

#include "tenon/ops/functions/extrema.hpp"
#include "tenon/scalar/sigmoids.hpp"

namespace tenon {
namespace prim {

struct Softplus : Elementwise<1> {
    static constexpr std::string_view name = "softplus";
    static constexpr auto curvature = bound::Curvature::convex;
    static constexpr bound::Accuracy accuracy{0x1p-21, bound::least_normal};

    template <num::Transcendental T>
    static constexpr T value(const T& x) {
        return num::softplus(x);
    }
    static Value chain(const auto& at, std::size_t /*i*/, const auto& factor) { return factor * sigmoid(at.in[0]); }

    /// Never negative, with a slope of at most 1.
    static bound::Bound enclose(const auto& x) {
        const auto y = bound::increasing(Softplus{}, x, 1, accuracy);
        return {max(y.lower, 0), y.upper, y.error};
    }
};

}  // namespace prim

TENON_UNARY(softplus, prim::Softplus)

}  // namespace tenon
