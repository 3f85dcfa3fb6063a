// Training a typed model.
#pragma once

#include "tenon/train/fit.hpp"
#include "tenon/train/optimizers.hpp"

namespace tenon {
namespace train {

template <nn::AnyModel M>
struct Result : Report {
    M model;
};

}  // namespace train

/// A model, an objective and an optimizer. Training changes none of them.
template <nn::AnyModel M, std::copy_constructible Objective, optim::Optimizer Optimizer>
    requires Native<typename M::value_type>
class Trainer {
public:
    Trainer(M model, Objective objective, Optimizer optimizer)
        : model_{std::move(model)}, objective_{std::move(objective)}, optimizer_{std::move(optimizer)} {}

    /// A new model, trained from this one. Its bits depend on neither the processor nor the thread count.
    /// Fails, naming the step and the node, if the loss or a parameter stops being finite.
    template <AnyTensor... Fields>
        requires(nn::detail::fits<Objective, M, Fields...>.ok)
    train::Result<M> train(const data::Dataset<Fields...>& dataset, const train::Options& options) const {
        nn::Problem problem = nn::problem_of<Fields...>(model_, objective_);
        train::Report report = train::fit(problem, dataset.columns(), optimizer_.rule(), options);
        return {std::move(report), model_.with(typename M::State{std::move(problem.state)})};
    }
    template <AnyTensor... Fields, class ShapeError = Diagnosis<nn::detail::fits<Objective, M, Fields...>>>
    void train(const data::Dataset<Fields...>&, const train::Options&) const = delete;

private:
    M model_;
    Objective objective_;
    Optimizer optimizer_;
};

}  // namespace tenon
