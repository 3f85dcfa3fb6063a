// The error function.
#pragma once

#include "tenon/ops/functions/extrema.hpp"
#include "tenon/scalar/sigmoids.hpp"

namespace tenon {
namespace prim {

struct Erf : Elementwise<1> {
    static constexpr std::string_view name = "erf";
    static constexpr auto curvature = bound::Curvature::convex_then_concave;
    static constexpr bound::Accuracy accuracy{0x1p-21, 0x1p-100};

    template <num::Transcendental T>
    static constexpr T value(const T& x) {
        return num::erf(x);
    }
    static Value chain(const auto& at, std::size_t /*i*/, const auto& factor) {
        // 2 / sqrt(pi), with a second part for types wider than binary64.
        const auto bell = exp(-square(at.in[0]));
        const auto slope = bell * (2 * std::numbers::inv_sqrtpi);
        return factor *
               (bell.dtype().kind == DType::Kind::hardware_float ? slope : slope + bell * 1.533545961316588e-17);
    }

    /// The slope is at most 2 / sqrt(pi).
    static bound::Bound enclose(const bound::Bound& x) { return bound::increasing(Erf{}, x, 1.1284, accuracy); }
};

}  // namespace prim

TENON_UNARY(erf, prim::Erf)

}  // namespace tenon
