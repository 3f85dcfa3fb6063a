// Batch normalisation.
#pragma once

#include "tenon/nn/layer.hpp"
#include "tenon/ops/arrange.hpp"
#include "tenon/ops/functions.hpp"
#include "tenon/ops/reduce.hpp"

namespace tenon {

inline constexpr Cause batch_norm_channels_differ{"batch norm takes {} channels, but is given {}"};

namespace nn {

/// Normalises each channel, which is the first axis of a sample, and then scales and shifts it. In training it uses
/// the batch's mean and variance, and moves the running ones towards them. In evaluation it uses the running ones.
template <std::size_t Channels, std::size_t Axes>
struct BatchNorm {
    double eps = 1e-5;
    double momentum = 0.1;  ///< The batch's share in the new running statistics.

    static std::string name() { return "BatchNorm" + std::to_string(Axes) + "d(" + std::to_string(Channels) + ")"; }

    static constexpr auto parts() {
        constexpr init::Scheme zero = init::Scheme::constant(0);
        constexpr init::Scheme one = init::Scheme::constant(1);
        return nn::parts(Parameter<Channels>{"weight", one}, Parameter<Channels>{"bias", zero},
                         Buffer<Channels>{"running_mean", zero}, Buffer<Channels>{"running_var", one},
                         Buffer<>{"num_batches_tracked", zero, Role::counter}, Mode{});
    }

    static constexpr Inferred output(const Dims& x) {
        const std::size_t least = Axes == 1 ? 1 : Axes + 1;
        if (x.rank < least) return {rank_too_low, {x.rank, least}};
        if (x.rank > Axes + 1) return {rank_too_high, {x.rank, Axes + 1}};
        if (x[0] != Channels) return {batch_norm_channels_differ, {Channels, x[0]}};
        return x;
    }

    template <Operand X, Operand Row>
    auto forward(const X& x, const Row& weight, const Row& bias, const Row& running_mean, const Row& running_var,
                 const Operand auto& batches, const Mode& mode) const {
        const auto spread = [&](const Row& row) {
            return broadcast_like(
                invoke_primitive<prim::Reshape{{}, Dims{Channels} + Dims::filled(X::rank - 1, 1)}>(row), x);
        };
        const auto scaled = [&](const auto& centred, const Row& variance) {
            return centred * spread(weight / sqrt(variance + eps)) + spread(bias);
        };
        if constexpr (AnyVar<Row>) {
            if (mode.training()) {
                constexpr std::size_t places = X::shape::dims.size(1);
                const auto average = [&](const VarLike<X>& y) {
                    return mode.batch_mean(invoke_primitive<prim::Sum{{{}, 1, X::rank}}>(y)) / places;
                };
                const Row centre = average(VarLike<X>{lift(builder_of(weight), x)});
                const auto centred = x - spread(centre);
                const Row variance = average(square(centred));

                // The running variance is unbiased. One value alone says nothing of it.
                const auto count = mode.batch_size<typename Row::value_type>() * places;
                const auto blend = [&](const Row& old, const Row& now) {
                    return (1 - momentum) * old + momentum * now;
                };
                mode.update(running_mean, [&](const Row& old) { return blend(old, centre); });
                mode.update(running_var, [&](const Row& old) {
                    return where(count - 1, blend(old, variance * (count / (count - 1))), old);
                });
                mode.update(batches, [](const auto& old) { return old + 1; });
                return scaled(centred, variance);
            }
        }
        return scaled(x - spread(running_mean), running_var);
    }
};

/// For samples [Channels] or [Channels, length].
template <std::size_t Channels>
using BatchNorm1d = BatchNorm<Channels, 1>;

/// For samples [Channels, height, width].
template <std::size_t Channels>
using BatchNorm2d = BatchNorm<Channels, 2>;

}  // namespace nn
}  // namespace tenon
