// The layers of dense networks.
#pragma once

#include "tenon/nn/layer.hpp"
#include "tenon/ops/arrange.hpp"
#include "tenon/ops/contract.hpp"
#include "tenon/ops/functions.hpp"

namespace tenon {

inline constexpr Cause input_width_differs{"the layer takes width {}, but is given {}"};

namespace nn {

/// The shape rule of a layer that turns a last axis of length `in` into one of length `out`.
constexpr Inferred with_width(const Dims& x, std::size_t in, std::size_t out) {
    if (x.rank == 0) return {rank_too_low, {0, 1}};
    if (x.back() != in) return {input_width_differs, {in, x.back()}};
    return x.with(x.rank - 1, out);
}

/// x W^T, and x W^T + b, on the last axis.
auto linear(const Operand auto& x, const Operand auto& weight) { return matmul_transposed(x, weight); }
auto linear(const Operand auto& x, const Operand auto& weight, const Operand auto& bias) {
    const auto product = matmul_transposed(x, weight);
    return product + broadcast_like(bias, product);
}

struct LinearOptions {
    bool bias = true;
};

/// `linear`, with Xavier weights [Out, In] and zero biases.
template <std::size_t In, std::size_t Out, LinearOptions Options = LinearOptions{}>
struct Linear {
    static std::string name() { return detail::with_sizes("Linear", {In, Out}); }

    static constexpr auto parts() {
        constexpr Parameter<Out, In> weight{"weight", init::Scheme::xavier()};
        if constexpr (Options.bias) {
            return nn::parts(weight, Parameter<Out>{"bias", init::Scheme::constant(0)});
        } else {
            return nn::parts(weight);
        }
    }

    static constexpr Inferred output(const Dims& x) { return with_width(x, In, Out); }
    static auto forward(const Operand auto& x, const Operand auto&... state) { return nn::linear(x, state...); }
};

/// All axes of a sample as one.
struct Flatten {
    static std::string name() { return "Flatten"; }
    static constexpr Inferred output(const Dims& x) { return Dims{x.size()}; }

    template <Operand X>
    static auto forward(const X& x) {
        return reshape<X::size()>(x);
    }
};

}  // namespace nn
}  // namespace tenon
