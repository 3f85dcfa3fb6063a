// Losses of one prediction against its target. Each is a composite, and none broadcasts.
#pragma once

#include "tenon/ops/arrange.hpp"
#include "tenon/ops/functions.hpp"
#include "tenon/ops/reduce.hpp"

namespace tenon {
namespace rule {

/// The rule of a loss whose target has the prediction's type.
struct Paired {
    template <Operand Prediction, Operand Target>
    static constexpr Inferred check() {
        return detail::if_same_elements<Prediction, Target>(same_shape(Prediction::shape::dims, Target::shape::dims));
    }
};

struct MseLoss : Paired {
    static constexpr auto call(const auto& prediction, const auto& target) { return mean(square(prediction - target)); }
};

struct L1Loss : Paired {
    static constexpr auto call(const auto& prediction, const auto& target) { return mean(abs(prediction - target)); }
};

struct BinaryCrossEntropy : Paired {
    static constexpr auto call(const auto& probability, const auto& target) {
        // The inner selection keeps the derivative finite at 0.
        const auto floored_log = [](const auto& p) { return where(p, max(log(where(p, p, 1)), -100), -100); };
        return -mean(target * floored_log(probability) + (1 - target) * floored_log(1 - probability));
    }
};

struct BinaryCrossEntropyWithLogits : Paired {
    static constexpr auto call(const auto& logit, const auto& target) {
        return mean(target * softplus(-logit) + (1 - target) * softplus(logit));
    }
};

struct CrossEntropy {
    template <Operand Logits, Operand Label>
    static constexpr Inferred check() {
        if (!std::same_as<typename Label::value_type, int>) return {element_types_differ, {}};
        if (Logits::rank != Label::rank + 1) return {ranks_differ, {Logits::rank, Label::rank + 1}};
        return same_shape(Logits::shape::dims.sub(0, Label::rank), Label::shape::dims);
    }

    template <Operand Logits, Operand Label>
    static constexpr auto call(const Logits& logits, const Label& label) {
        constexpr std::size_t axis = Label::rank;
        const auto largest = detach(invoke_primitive<prim::Amax{{{}, axis, axis + 1}}>(logits));
        const auto shifted = logits - spread_over(logits, largest);
        const auto total = invoke_primitive<prim::Sum{{{}, axis, axis + 1}}>(exp(shifted));
        return mean(log(total) - invoke_primitive<prim::Gather{{}, axis}>(shifted, label));
    }

protected:
    /// Repeats one number for each label along the classes.
    template <Operand Logits, Operand X>
    static constexpr auto spread_over(const Logits& logits, const X& x) {
        return broadcast_like(invoke_primitive<prim::Reshape{{}, X::shape::dims + Dims{1}}>(x), logits);
    }
};

}  // namespace rule

/// `mse_loss(prediction, target)`: the mean of the squared differences.
inline constexpr Operation<rule::MseLoss> mse_loss;

/// `l1_loss(prediction, target)`: the mean of the absolute differences.
inline constexpr Operation<rule::L1Loss> l1_loss;

/// The mean of d^2 / 2 where the difference d is within `delta`, and of delta (|d| - delta / 2) beyond.
/// Fails unless `delta` is positive.
template <Operand Prediction, Operand Target>
    requires(detail::fit<rule::Paired, Prediction, Target>.ok)
constexpr auto huber_loss(const Prediction& prediction, const Target& target, double delta = 1) {
    if (!(delta > 0)) fail("the Huber loss's delta is " + std::to_string(delta) + ", but must be positive");
    const auto difference = prediction - target;
    const auto size = abs(difference);
    return mean(where(less_mask(size, delta), 0.5 * square(difference), delta * (size - delta / 2)));
}
template <Operand Prediction, Operand Target,
          class ShapeError = Diagnosis<detail::fit<rule::Paired, Prediction, Target>>>
void huber_loss(const Prediction&, const Target&, double = 1) = delete;

/// `binary_cross_entropy(probability, target)`: the mean of -t log(p) - (1 - t) log(1 - p), with each logarithm at
/// least -100. It is NaN if a probability lies outside [0, 1].
inline constexpr Operation<rule::BinaryCrossEntropy> binary_cross_entropy;

/// `binary_cross_entropy_with_logits(logit, target)`: the same for p = sigmoid(logit), accurate at any logit.
inline constexpr Operation<rule::BinaryCrossEntropyWithLogits> binary_cross_entropy_with_logits;

/// `cross_entropy(logits, labels)`: the mean of -log softmax(logits)[label], for logits [..., classes] and `int`
/// labels [...]. Fails if a label is not a class.
inline constexpr Operation<rule::CrossEntropy> cross_entropy;

}  // namespace tenon
