// x times x. It is a primitive because its interval, unlike a product's, is never negative.
#pragma once

#include "tenon/ops/functions/extrema.hpp"

namespace tenon {
namespace prim {

struct Square : Elementwise<1> {
    static constexpr std::string_view name = "square";
    static constexpr auto curvature = bound::Curvature::convex;

    template <class T>
    static constexpr T value(const T& x) {
        return num::mul(x, x);
    }
    static Value chain(const auto& at, std::size_t /*i*/, const auto& factor) { return factor * (at.in[0] + at.in[0]); }

    /// The slope is at most 2 max|x|.
    static bound::Bound enclose(const auto& x) {
        const decltype(x.lower) least = bound::mignitude(x);
        const decltype(x.lower) most = bound::magnitude(x);
        return bound::rounded(square(least), square(most), bound::mul_up(most + most, x.error));
    }
};

}  // namespace prim

TENON_UNARY(square, prim::Square)

}  // namespace tenon
