// What a trainer minimises. An objective is any callable `(model, fields...)` that returns one sample's loss.
#pragma once

#include "tenon/ops/losses.hpp"

namespace tenon::loss {

/// The objective on samples (input, target) that compares the model's result with the target by `Rule`.
template <class Rule>
struct Supervised {
    /// The shape rule, for a model from `In` to `Out`.
    template <AnyTensor In, AnyTensor Out, AnyTensor Input, AnyTensor Target>
    static constexpr Inferred check() {
        const Inferred input = detail::if_same_elements<In, Input>(same_shape(In::shape::dims, Input::shape::dims));
        return input.ok ? detail::fit<Rule, Out, Target> : input;
    }

    auto operator()(const auto& model, const Operand auto& input, const Operand auto& target) const {
        return Operation<Rule>{}(model(input), target);
    }
};

/// `mse_loss` of the result and a target of the same shape.
using Mse = Supervised<rule::MseLoss>;
/// `cross_entropy` of the result, as logits, and an `int` label.
using CrossEntropy = Supervised<rule::CrossEntropy>;

}  // namespace tenon::loss
