// Derivatives of functions and of typed graphs.
#pragma once

#include "tenon/autograd/transform.hpp"
#include "tenon/ir/interpreter.hpp"

namespace tenon::autograd {

/// The graph of the gradient of a graph that returns one number.
template <AnyTensor Out, AnyTensor In>
    requires(Out::size() == 1 && Real<typename In::value_type>)
Graph<In(In)> gradient(const Graph<Out(In)>& graph) {
    return Graph<In(In)>{gradient(graph.program())};
}

/// The gradient of `function`, which returns one number, at `x`. At a `Var` it is recorded, so it nests.
template <Operand X, std::invocable<VarLike<X>> Function>
    requires Real<typename X::value_type>
X grad(const Function& function, const X& x) {
    if constexpr (AnyVar<X>) {
        const X own = invoke_primitive<prim::Alias{}>(x);
        const auto y = function(own);
        static_assert(decltype(y)::size() == 1, "a gradient is of one number");
        return X{gradients(lift(builder_of(x), y), std::array{own.value()})[0]};
    } else {
        const auto graph = trace<X>([&](const auto& at) { return grad(function, at); });
        return ir::Interpreter<typename X::value_type>{Policy::checked_cpu()}.eval(graph, x);
    }
}

}  // namespace tenon::autograd
