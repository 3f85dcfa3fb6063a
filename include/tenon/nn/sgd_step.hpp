// Gradient descent in any real element type.
#pragma once

#include "tenon/nn/objective.hpp"

namespace tenon::nn {
namespace detail {

/// `rest` holds the fields, and then the rate.
std::vector<Array> sgd_step(const Problem& problem, const ir::Arithmetic& reals, const std::vector<Array>& rest);

}  // namespace detail

/// The model after one step against the gradient of `objective(model, fields...)`, in evaluation mode. The interpreter
/// computes all of it in the model's element type, such as `Binary128` or `Rational`, under the `reference` profile.
template <AnyModel M, std::copy_constructible Objective, AnyTensor... Fields>
    requires(detail::fits<Objective, M, Fields...>.ok)
[[nodiscard]] M sgd_step(const M& model, const Objective& objective, const typename M::value_type& lr,
                         const Fields&... fields) {
    using T = typename M::value_type;
    return model.with(typename M::State{detail::sgd_step(problem_of<Fields...>(model, objective), ir::arithmetic<T>(),
                                                         {fields.array()..., Tensor<T>{lr}.array()})});
}
template <AnyModel M, class Objective, AnyTensor... Fields,
          class ShapeError = Diagnosis<detail::fits<Objective, M, Fields...>>>
void sgd_step(const M&, const Objective&, const typename M::value_type&, const Fields&...) = delete;

}  // namespace tenon::nn
