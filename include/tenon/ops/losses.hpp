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
        const auto shifted =
            logits - broadcast_like(invoke_primitive<prim::Reshape{{}, Label::shape::dims + Dims{1}}>(largest), logits);
        const auto total = invoke_primitive<prim::Sum{{{}, axis, axis + 1}}>(exp(shifted));
        return mean(log(total) - invoke_primitive<prim::Gather{{}, axis}>(shifted, label));
    }
};

}  // namespace rule

/// `mse_loss(prediction, target)`: the mean of the squared differences.
inline constexpr Operation<rule::MseLoss> mse_loss;

/// `cross_entropy(logits, labels)`: the mean of -log softmax(logits)[label], for logits [..., classes] and `int`
/// labels [...]. Fails if a label is not a class.
inline constexpr Operation<rule::CrossEntropy> cross_entropy;

}  // namespace tenon
