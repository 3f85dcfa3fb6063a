// Derivatives of functions, of models and of typed graphs.
//
// Each transform takes a function and a point. At a tensor it computes; at a `Var` it is recorded, so it nests.
// A model is a function of its input. It is also a point: the function then receives the traced model, and the
// derivative is in its state.
#pragma once

#include "tenon/autograd/derivative.hpp"
#include "tenon/autograd/transform.hpp"

namespace tenon::autograd {

/// The graph of the gradient of a graph that returns one number.
template <AnyTensor Out, AnyTensor In>
    requires(Out::size() == 1 && Real<typename In::value_type>)
Graph<In(In)> gradient(const Graph<Out(In)>& graph) {
    return Graph<In(In)>{gradient(graph.program())};
}

template <class Result, class Gradient>
struct ValueAndGrad {
    Result value;
    Gradient gradient;
};
template <class Result, class Gradient>
ValueAndGrad(Result, Gradient) -> ValueAndGrad<Result, Gradient>;

/// The result of `function`, which is one number, and its gradient.
template <Point P, ScalarFunctionAt<P> F>
auto value_and_grad(const F& function, const P& point) {
    auto stage = detail::stage_for(function, point);
    const auto results =
        stage.leave(untyped::value_and_grad(detail::erase(function, point, stage.builder()), stage.enter(point)));
    return ValueAndGrad{detail::typed<detail::ResultOf<F, P>>(results), detail::typed<P>(results, 1)};
}

/// The gradient alone.
template <Point P, ScalarFunctionAt<P> F>
auto grad(const F& function, const P& point) {
    return value_and_grad(function, point).gradient;
}

/// `cotangent` times the Jacobian. Where the function is an `nn::Model` it is a `Pullback`.
template <Point P, FunctionAt<P> F, Like<detail::ResultOf<F, P>> Cotangent>
auto vjp(const F& function, const P& point, const Cotangent& cotangent) {
    if constexpr (Stateful<F>) {
        return derivative_vjp(function, point, {}, cotangent);
    } else {
        auto stage = detail::stage_for(function, point, cotangent);
        const untyped::Values at = stage.enter(point);
        return detail::typed<P>(
            stage.leave(untyped::vjp(detail::erase(function, point, stage.builder()), at, stage.enter(cotangent))));
    }
}

/// The Jacobian times `tangent`.
template <Point P, FunctionAt<P> F, TangentAt<P> Tangent>
auto jvp(const F& function, const P& point, const Tangent& tangent) {
    auto stage = detail::stage_for(function, point, tangent);
    const untyped::Values at = stage.enter(point);
    return detail::typed<detail::ResultOf<F, P>>(
        stage.leave(untyped::jvp(detail::erase(function, point, stage.builder()), at, stage.enter(tangent))));
}

/// The derivative of each element of the result in each of the point, with the result's axes first. At a model's
/// state it is a tuple of such tensors.
template <Point P, FunctionAt<P> F>
auto jacobian(const F& function, const P& point) {
    auto stage = detail::stage_for(function, point);
    return detail::typed<P, typename detail::ResultOf<F, P>::shape>(
        stage.leave(untyped::jacobian(detail::erase(function, point, stage.builder()), stage.enter(point))));
}

/// The Jacobian of the gradient, with the axes of `x` twice.
template <RealOperand X, ScalarFunctionAt<X> F>
auto hessian(const F& function, const X& x) {
    auto stage = detail::stage_for(function, x);
    const untyped::Function slope = untyped::gradient_of(detail::erase(function, x, stage.builder()));
    return detail::typed<X, typename X::shape>(stage.leave(untyped::jacobian(slope, stage.enter(x))));
}

/// The Hessian times `tangent`, without the Hessian.
template <Point P, ScalarFunctionAt<P> F, TangentAt<P> Tangent>
auto hvp(const F& function, const P& point, const Tangent& tangent) {
    auto stage = detail::stage_for(function, point, tangent);
    const untyped::Function slope = untyped::gradient_of(detail::erase(function, point, stage.builder()));
    const untyped::Values at = stage.enter(point);
    return detail::typed<P>(stage.leave(untyped::jvp(slope, at, stage.enter(tangent))));
}

}  // namespace tenon::autograd
