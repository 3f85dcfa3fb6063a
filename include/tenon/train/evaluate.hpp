// Measuring a model on a dataset, in evaluation mode.
#pragma once

#include "tenon/data/dataset.hpp"
#include "tenon/nn/objective.hpp"
#include "tenon/train/objectives.hpp"
#include "tenon/train/options.hpp"

namespace tenon::train {
namespace detail {

double mean_loss(const nn::Problem& problem, const std::vector<data::Column>& columns, const Options& options);

/// The share of labels whose logit is above every other.
struct Correct : rule::CrossEntropy {
    template <Operand Logits, Operand Label>
    static auto call(const Logits& logits, const Label& label) {
        constexpr std::size_t axis = Label::rank;
        const auto chosen = spread_over(logits, invoke_primitive<prim::Gather{{}, axis}>(logits, label));
        const auto beaten = invoke_primitive<prim::Sum{{{}, axis, axis + 1}}>(less_mask(logits, chosen));
        return mean(equal_mask(beaten, Logits::shape::dims.back() - 1));
    }
};

}  // namespace detail

/// The mean of the objective over the samples. Of the options it uses the batch size and the choices of execution.
/// Fails, naming the node, if the loss is not finite.
template <nn::AnyModel M, std::copy_constructible Objective, AnyTensor... Fields>
    requires Native<typename M::value_type> && (nn::detail::fits<Objective, M, Fields...>.ok)
double mean_loss(const M& model, const Objective& objective, const data::Dataset<Fields...>& dataset,
                 const Options& options = {}) {
    return detail::mean_loss(nn::problem_of<Fields...>(model, objective), dataset.columns(), options);
}
template <nn::AnyModel M, class Objective, AnyTensor... Fields,
          class ShapeError = Diagnosis<nn::detail::fits<Objective, M, Fields...>>>
void mean_loss(const M&, const Objective&, const data::Dataset<Fields...>&, const Options& = {}) = delete;

/// The share of `int` labels, from 0 to 1, whose logit is above every other. A tie or a NaN counts as wrong.
template <nn::AnyModel M, AnyTensor Input, AnyTensor Label>
    requires(nn::detail::fits<loss::CrossEntropy, M, Input, Label>.ok)
double accuracy(const M& model, const data::Dataset<Input, Label>& dataset, const Options& options = {}) {
    return mean_loss(model, loss::Supervised<detail::Correct>{}, dataset, options);
}
template <nn::AnyModel M, AnyTensor Input, AnyTensor Label,
          class ShapeError = Diagnosis<nn::detail::fits<loss::CrossEntropy, M, Input, Label>>>
void accuracy(const M&, const data::Dataset<Input, Label>&, const Options& = {}) = delete;

}  // namespace tenon::train
