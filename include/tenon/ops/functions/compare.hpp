// Comparisons and selection. In the graph a mask has its operands' element type, and is 1 or 0.
#pragma once

#include "tenon/ops/functions/arithmetic.hpp"

namespace tenon {
namespace prim {

/// A comparison is constant between its jumps.
struct Comparison : Elementwise<2> {
    static Value chain(const Site& /*at*/, std::size_t /*i*/, const Value& /*factor*/) { return {}; }

    /// Round-off takes the whole jump, unless the operands carry no error.
    static bound::Bound jump(const auto& surely, const auto& possibly, const auto& a, const auto& b) {
        return {surely, possibly, where(max(a.error, b.error), possibly - surely, 0)};
    }
};

struct Less : Comparison {
    static constexpr std::string_view name = "less";

    template <class T>
    static constexpr T value(const T& a, const T& b) {
        return num::select(a < b, T(1), T(0));
    }
    static bound::Bound enclose(const auto& a, const auto& b) {
        return jump(less_mask(a.upper, b.lower), less_mask(a.lower, b.upper), a, b);
    }
};

struct Equal : Comparison {
    static constexpr std::string_view name = "equal";

    template <class T>
    static constexpr T value(const T& a, const T& b) {
        return num::select(a == b, T(1), T(0));
    }
    static bound::Bound enclose(const auto& a, const auto& b) {
        return jump(equal_mask(min(a.lower, b.lower), max(a.upper, b.upper)),
                    1 - less_mask(min(a.upper, b.upper), max(a.lower, b.lower)), a, b);
    }
};

/// The second operand where the first is not zero, and the third elsewhere.
struct Select : Elementwise<3> {
    static constexpr std::string_view name = "select";

    template <class T>
    static constexpr T value(const T& mask, const T& a, const T& b) {
        return num::select(mask == T(0), b, a);
    }
    static Value chain(const Site& at, std::size_t i, const auto& factor) {
        if (i == 0) return {};
        return i == 1 ? where(at.in[0], factor, 0) : where(at.in[0], 0, factor);
    }

    /// The hull of the branches that can be taken. If the two runs may part, the error is the hull's width.
    static bound::Bound enclose(const auto& mask, const auto& a, const auto& b) {
        using Mask = decltype(mask.lower);
        const Mask surely = bound::mignitude(mask);
        const Mask possibly = bound::magnitude(mask);
        const auto pick = [&](const Mask& first, const Mask& second, const Mask& either) {
            return where(surely, first, where(possibly, either, second));
        };
        const Mask lower = pick(a.lower, b.lower, min(a.lower, b.lower));
        const Mask upper = pick(a.upper, b.upper, max(a.upper, b.upper));
        const Mask either = where(mask.error, bound::above(upper - lower), max(a.error, b.error));
        return {lower, upper, pick(a.error, b.error, either)};
    }
};

}  // namespace prim

/// 1 where a < b, or where a == b, and 0 elsewhere, in the operands' element type.
TENON_BINARY(less_mask, prim::Less)
TENON_BINARY(equal_mask, prim::Equal)

/// `a` where `mask` is not zero, and `b` elsewhere. All have one element type.
template <class Mask, class A, class B>
    requires MappableTogether<Mask, A, B> && (detail::fit<rule::Map<prim::Select>, Mask, A, B>.ok)
constexpr auto where(const Mask& mask, const A& a, const B& b) {
    return rule::Map<prim::Select>::call(mask, a, b);
}

}  // namespace tenon
