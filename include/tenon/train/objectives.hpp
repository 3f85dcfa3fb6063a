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
/// `l1_loss` of the same.
using L1 = Supervised<rule::L1Loss>;
/// `cross_entropy` of the result, as logits, and an `int` label.
using CrossEntropy = Supervised<rule::CrossEntropy>;
/// `binary_cross_entropy` of the result, as probabilities, and a target of the same shape.
using Bce = Supervised<rule::BinaryCrossEntropy>;
/// `binary_cross_entropy_with_logits` of the result and a target of the same shape.
using BceWithLogits = Supervised<rule::BinaryCrossEntropyWithLogits>;

/// `huber_loss` of the result and a target of the same shape.
struct Huber {
    double delta = 1;

    template <AnyTensor In, AnyTensor Out, AnyTensor Input, AnyTensor Target>
    static constexpr Inferred check() {
        return Mse::check<In, Out, Input, Target>();
    }

    auto operator()(const auto& model, const Operand auto& input, const Operand auto& target) const {
        return huber_loss(model(input), target, delta);
    }
};

}  // namespace tenon::loss
