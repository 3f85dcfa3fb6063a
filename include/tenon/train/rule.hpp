// What an optimizer gives the trainer.
#pragma once

#include <functional>

#include "tenon/graph/value.hpp"

namespace tenon::optim {

/// Returns the batch's loss at `point`, which holds all parameters in order, and sets its gradient.
using Landscape = std::function<double(std::span<const double> point, std::span<double> gradient)>;

/// An optimizer that evaluates the loss several times in a step.
struct Search {
    std::size_t memory = 0;  ///< The numbers that it keeps from step to step, from zero.

    /// Moves `point`, and returns the loss where it began. `factor` is the schedule's.
    std::function<double(const Landscape& loss, double factor, std::span<double> point, std::span<double> memory)>
        step{};
};

/// An optimizer in the form that the trainer compiles. It has either an `update` or a `search`.
struct Rule {
    std::vector<std::string> moments{};  ///< The names of the tensors kept beside each parameter, from zero.
    std::size_t coefficients = 0;        ///< Numbers that change from step to step.

    /// Sets the coefficients of a step, counted from 1. `factor` is the schedule's.
    std::function<void(std::size_t step, double factor, std::span<double> out)> prepare{};
    /// Records the update of one parameter and its moments.
    std::function<void(Value& parameter, const Value& gradient, std::span<Value> moments,
                       std::span<const Value> coefficients)>
        update{};

    /// Starts a search among this many parameters.
    std::function<Search(std::size_t size)> search{};
};

/// `rule()` fails if a setting is out of range.
template <class O>
concept Optimizer = requires(const O& optimizer) {
    { optimizer.rule() } -> std::same_as<Rule>;
};

}  // namespace tenon::optim
