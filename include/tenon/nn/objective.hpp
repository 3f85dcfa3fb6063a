// A model with an objective: any callable `(model, fields...)` that returns one sample's loss.
#pragma once

#include "tenon/nn/model.hpp"

namespace tenon::nn {

/// A model and an objective, with their types erased.
struct Problem {
    DType dtype;
    std::vector<Slot> slots;
    std::vector<Array> state;
    std::vector<Type> fields;
    std::function<Value(const Value* state, Mode mode, std::span<const Value> fields)> loss;

    /// From the state and one sample's fields to its loss, in evaluation mode.
    Program evaluation() const;
    /// The same in training mode. It also takes `Training::key`, `batch_size` and `steps_done`, and also returns
    /// `Training::updated`.
    Program training() const;
};

namespace detail {

/// The objective's own shape rule, if it has one.
template <class Objective, class M, class... Fields>
inline constexpr Inferred fits = []() -> Inferred {
    if constexpr (requires { Objective::template check<typename M::Input, typename M::Output, Fields...>(); }) {
        return Objective::template check<typename M::Input, typename M::Output, Fields...>();
    } else {
        return Dims{};
    }
}();

}  // namespace detail

/// The problem for samples of `Fields...`.
template <AnyTensor... Fields, AnyModel M, std::copy_constructible Objective>
    requires(sizeof...(Fields) > 0)
Problem problem_of(const M& model, const Objective& objective) {
    const auto record = [net = model.net(), objective](const Value* state, Mode mode, std::span<const Value> fields) {
        const auto loss =
            std::apply([&](const auto&... field) { return objective(typename M::Traced{net, state, mode}, field...); },
                       tenon::detail::Results<std::tuple<VarLike<Fields>...>>::from(fields));
        static_assert(decltype(loss)::size() == 1, "an objective returns one number for a sample");
        static_assert(std::same_as<typename decltype(loss)::value_type, typename M::value_type>,
                      "a loss has the model's element type");
        return lift(fields[0].builder(), loss);
    };
    return {dtype_of<typename M::value_type>, slots_of(model.net()), model.state().arrays(), {Fields::type...}, record};
}

}  // namespace tenon::nn
