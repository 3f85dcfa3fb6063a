// Iterated derivatives of a model or a function in its input, and their pullbacks.
#pragma once

#include <variant>

#include "tenon/autograd/stage.hpp"

namespace tenon::autograd {

/// Any number of directions like `X`: a list in braces of tensors and variables, or a vector of tensors.
template <AnyTensor X>
class Directions {
public:
    using Direction = std::variant<X, VarLike<X>>;

    Directions() = default;
    Directions(std::initializer_list<Direction> list) : list_{list} {}
    Directions(const std::vector<X>& tensors) : list_(tensors.begin(), tensors.end()) {}

    /// Equal tensors become one node.
    untyped::Values nodes(const Builder& builder) const {
        untyped::Values nodes;
        for (const Direction& direction : list_) {
            const X* tensor = std::get_if<X>(&direction);
            Value node = tensor ? Value{} : std::get<VarLike<X>>(direction).value();
            for (std::size_t i = 0; i < nodes.size() && !node; ++i) {
                if (const X* earlier = std::get_if<X>(&list_[i]); earlier && *earlier == *tensor) node = nodes[i];
            }
            nodes.push_back(node ? node : lift(builder, *tensor));
        }
        return nodes;
    }

private:
    std::vector<Direction> list_;
};

/// The gradients in a model's state and in its input.
template <class State, class Input>
struct Pullback {
    State state;
    Input input;
};
template <class State, class Input>
Pullback(State, Input) -> Pullback<State, Input>;

/// The derivative of `function` at `x` along each direction in turn; with none, its value. A model's state and the
/// directions are held constant. Equal directions share their work.
template <RealOperand X, FunctionAt<X> F>
auto derivative(const F& function, const X& x, const Directions<TensorLike<X>>& directions) {
    auto stage = detail::stage_for(function, x);
    const auto derived =
        untyped::derivative_of(detail::erase(function, x, stage.builder()), directions.nodes(stage.builder()));
    return detail::typed<detail::ResultOf<F, X>>(stage.leave(derived(stage.enter(x))));
}

/// The gradient of `sum(cotangent * derivative(function, x, directions))`. For an `nn::Model` it is a `Pullback`, and
/// for any other function the gradient in `x`.
template <RealOperand X, FunctionAt<X> F, Like<detail::ResultOf<F, X>> Cotangent>
auto derivative_vjp(const F& function, const X& x, const Directions<TensorLike<X>>& directions,
                    const Cotangent& cotangent) {
    auto stage = detail::stage_for(function, x, cotangent);
    const auto pull = [&](const untyped::Function& erased, untyped::Values at) {
        at.push_back(stage.enter(x)[0]);
        const auto derived = untyped::derivative_of(erased, directions.nodes(stage.builder()));
        return stage.leave(untyped::vjp(derived, at, stage.enter(cotangent)));
    };
    if constexpr (Stateful<F>) {
        const auto on_state = [&](std::span<const Value> at) {
            return untyped::Values{detail::traced(function, at)(VarLike<X>{at.back()}).value()};
        };
        const auto gradients = pull(on_state, stage.enter(function));
        return Pullback{detail::typed<F>(gradients), detail::typed<X>(gradients, F::State::count)};
    } else {
        return detail::typed<X>(pull(detail::erase(function, x, stage.builder()), {}));
    }
}

}  // namespace tenon::autograd
