// Interval propagation inside a traced function, for training. It ignores rounding, so it proves nothing; its results
// are ordinary graph values, with derivatives in the weights and in the box.
#pragma once

#include <functional>

#include "tenon/graph/var.hpp"

namespace tenon::verify {
namespace detail {

using Traced = std::function<Value(const Value&)>;

std::pair<Value, Value> propagate(const Traced& function, const Value& lower, const Value& upper);
Value worst_logits(const Traced& function, const Value& lower, const Value& upper, const Value& label);

}  // namespace detail

/// The lower and upper ends of `function` over a box.
template <AnyVar X, std::invocable<X> Function>
auto propagate(const Function& function, const X& lower, const X& upper) {
    using Y = std::invoke_result_t<Function, X>;
    const auto [least, most] =
        detail::propagate([&](const Value& x) { return function(X{x}).value(); }, lower.value(), upper.value());
    return std::pair{Y{least}, Y{most}};
}

/// For each class, the most that its logit can exceed the label's over a box. A last affine layer is folded in.
template <AnyVar X, std::invocable<X> Function>
    requires(std::invoke_result_t<Function, X>::rank == 1)
auto worst_logits(const Function& function, const X& lower, const X& upper, const Var<int>& label) {
    return std::invoke_result_t<Function, X>{detail::worst_logits(
        [&](const Value& x) { return function(X{x}).value(); }, lower.value(), upper.value(), label.value())};
}

}  // namespace tenon::verify
