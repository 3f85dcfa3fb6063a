// Training a typed model.
#pragma once

#include "tenon/nn/model.hpp"
#include "tenon/train/fit.hpp"

namespace tenon {
namespace train {

template <nn::AnyModel M>
struct Result : Report {
    M model;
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
}  // namespace train

/// A model, an objective and an optimizer. Training changes none of them.
template <nn::AnyModel M, std::copy_constructible Objective, optim::Optimizer Optimizer>
    requires Native<typename M::value_type>
class Trainer {
public:
    Trainer(M model, Objective objective, Optimizer optimizer)
        : model_{std::move(model)}, objective_{std::move(objective)}, optimizer_{std::move(optimizer)} {}

    /// A new model, trained from this one. Its bits depend on neither the processor nor the thread count.
    template <AnyTensor... Fields>
        requires(train::detail::fits<Objective, M, Fields...>.ok)
    train::Result<M> train(const data::Dataset<Fields...>& dataset, const train::Options& options) const {
        std::vector<Array> state = model_.state().arrays();
        train::Report report =
            train::fit(sample_loss<Fields...>(), state, dataset.columns(), optimizer_.rule(), options);
        return {std::move(report), model_.with(typename M::State{std::move(state)})};
    }
    template <AnyTensor... Fields, class ShapeError = Diagnosis<train::detail::fits<Objective, M, Fields...>>>
    void train(const data::Dataset<Fields...>&, const train::Options&) const = delete;

private:
    template <class... Fields>
    Program sample_loss() const {
        const Builder builder;
        std::vector<Value> state;
        for (const Array& array : model_.state().arrays()) state.push_back(builder.input(array.type()));
        const auto loss = std::apply(
            [&](const auto&... fields) {
                return objective_(typename M::Traced{model_.net(), state.data()}, fields...);
            },
            std::tuple{VarLike<Fields>{builder.input(Fields::type)}...});
        static_assert(decltype(loss)::size() == 1, "an objective returns one number for a sample");
        return builder.finish(std::array{lift(builder, loss)});
    }

    M model_;
    Objective objective_;
    Optimizer optimizer_;
};

}  // namespace tenon
