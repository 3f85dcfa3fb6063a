// The reciprocal, correctly rounded.
#pragma once

#include "tenon/ops/functions/extrema.hpp"

namespace tenon {
namespace prim {

struct Inv : Elementwise<1> {
    static constexpr std::string_view name = "inv";
    static constexpr auto curvature = bound::Curvature::concave_then_convex;

    template <class T>
        requires(!std::integral<T>)
    static constexpr T value(const T& x) {
        return num::div(T(1), x);
    }
    static Value chain(const auto& at, std::size_t /*i*/, const auto& factor) { return -factor * square(at.out); }

    static bound::Bound enclose(const auto& x) {
        return Div::enclose(bound::Bound::point(dyn::full_like(x.lower, 1)), x);
    }
};

}  // namespace prim

TENON_UNARY(inv, prim::Inv)

}  // namespace tenon
