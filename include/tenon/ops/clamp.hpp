// Limiting elements to a range.
#pragma once

#include "tenon/ops/functions/extrema.hpp"

namespace tenon {
namespace detail {

/// The rule that all elementwise functions of three arguments share.
template <class X, class Low, class High>
inline constexpr Inferred clamp_fit = fit<rule::Map<prim::Select>, X, Low, High>;

}  // namespace detail

/// `min(max(x, low), high)`. The limits are numbers or operands.
template <Mappable X, class Low, class High>
    requires MappableTogether<X, Low, High> && (detail::clamp_fit<X, Low, High>.ok)
constexpr auto clamp(const X& x, const Low& low, const High& high) {
    return min(max(x, low), high);
}
template <Mappable X, class Low, class High, class = std::enable_if_t<MappableTogether<X, Low, High>>,
          class ShapeError = Diagnosis<detail::clamp_fit<X, Low, High>>>
void clamp(const X&, const Low&, const High&) = delete;

}  // namespace tenon
