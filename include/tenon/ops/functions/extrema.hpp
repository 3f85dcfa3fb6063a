// The larger and the smaller of two elements. NaN wins, and a tie shares the derivative equally.
#pragma once

#include "tenon/ops/curvature.hpp"
#include "tenon/ops/functions/compare.hpp"

namespace tenon {
namespace prim {

struct Extremum : Elementwise<2> {
    static Value chain(const auto& at, std::size_t i, const auto& factor) {
        const auto share = where(equal_mask(at.in[0], at.in[1]), factor * 0.5, factor);
        return where(equal_mask(at.in[i], at.out), share, 0);
    }
};

struct Max : Extremum {
    static constexpr std::string_view name = "max";

    template <class T>
    static constexpr T value(const T& a, const T& b) {
        return num::max(a, b);
    }
    /// Monotone, exact, and 1-Lipschitz in the maximum norm.
    static bound::Bound enclose(const auto& a, const auto& b) {
        return {max(a.lower, b.lower), max(a.upper, b.upper), max(a.error, b.error)};
    }
};

struct Min : Extremum {
    static constexpr std::string_view name = "min";

    template <class T>
    static constexpr T value(const T& a, const T& b) {
        return num::min(a, b);
    }
    static bound::Bound enclose(const auto& a, const auto& b) {
        return {min(a.lower, b.lower), min(a.upper, b.upper), max(a.error, b.error)};
    }
};

}  // namespace prim

TENON_BINARY(max, prim::Max)
TENON_BINARY(min, prim::Min)

}  // namespace tenon
