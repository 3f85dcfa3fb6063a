// Typed reductions.
#pragma once

#include "tenon/ops/primitives/reductions.hpp"

namespace tenon {

/// The sum of all elements, at rank 0.
template <Operand X>
constexpr auto sum(const X& x) {
    return invoke_primitive<prim::Sum{{{}, 0, X::rank}}>(x);
}

template <Operand X>
    requires Real<typename X::value_type>
constexpr auto mean(const X& x) {
    return sum(x) / X::size();
}

/// The largest element, at rank 0.
template <Operand X>
    requires(X::size() > 0)
constexpr auto amax(const X& x) {
    return invoke_primitive<prim::Amax{{{}, 0, X::rank}}>(x);
}

}  // namespace tenon
