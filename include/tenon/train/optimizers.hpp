// Optimizers. An update is written in ordinary operations, so it fuses with the gradient that feeds it.
#pragma once

#include <functional>

#include "tenon/graph/value.hpp"

namespace tenon::optim {

/// An optimizer in the form that the trainer compiles.
struct Rule {
    std::size_t moments = 0;       ///< Tensors kept beside each parameter, from zero.
    std::size_t coefficients = 0;  ///< Numbers that change from step to step.

    /// Sets the coefficients of a step, counted from 1.
    std::function<void(std::size_t step, std::span<double> out)> schedule;
    /// Records the update of one parameter and its moments.
    std::function<void(Value& parameter, const Value& gradient, std::span<Value> moments,
                       std::span<const Value> coefficients)>
        update;
};

/// `rule()` fails if a setting is out of range.
template <class O>
concept Optimizer = requires(const O& optimizer) {
    { optimizer.rule() } -> std::same_as<Rule>;
};

/// Plain gradient descent.
struct Sgd {
    double lr = 1e-3;

    Rule rule() const;
};

/// Adam, with PyTorch's formula and defaults.
struct Adam {
    double lr = 1e-3;
    double beta1 = 0.9;
    double beta2 = 0.999;
    double eps = 1e-8;

    Rule rule() const;
};

}  // namespace tenon::optim
