// Derivatives of functions on untyped values. Each is recorded in the graph of its point, so they nest.
#pragma once

#include <functional>

#include "tenon/graph/value.hpp"

namespace tenon::autograd::untyped {

using Values = std::vector<Value>;

/// It is called once. Whatever else it uses of the graph is held constant, even if that is the point itself.
using Function = std::function<Values(std::span<const Value>)>;

/// For each value of the point, the cotangents times the Jacobian.
Values vjp(const Function& function, const Values& at, const Values& cotangents);

/// For each result, the Jacobian times the tangents.
Values jvp(const Function& function, const Values& at, const Values& tangents);

/// The only result, which is one number, and then its gradients.
Values value_and_grad(const Function& function, const Values& at);

/// The function that gives those gradients.
Function gradient_of(Function function);

/// For each value of the point, the derivatives of the only result, with the result's axes first.
/// It is one batched sweep, forward or reverse, whichever takes the smaller batch.
Values jacobian(const Function& function, const Values& at);

/// The function that gives the iterated derivative in the last argument. Directions that are the same node share
/// their work: the graph grows polynomially in their number.
Function derivative_of(Function function, Values directions);

}  // namespace tenon::autograd::untyped
