// The layers of dense networks.
#pragma once

#include "tenon/nn/layer.hpp"
#include "tenon/ops/arrange.hpp"
#include "tenon/ops/contract.hpp"
#include "tenon/ops/functions.hpp"

namespace tenon {

inline constexpr Cause input_width_differs{"the layer takes width {}, but is given {}"};

namespace nn {

/// x W^T + b on the last axis, with Xavier weights [Out, In] and zero biases.
template <std::size_t In, std::size_t Out>
struct Linear {
    static std::string name() { return "Linear(" + std::to_string(In) + ", " + std::to_string(Out) + ")"; }

    static constexpr auto parts() {
        return nn::parts(Parameter<Out, In>{"weight", init::Scheme::xavier()},
                         Parameter<Out>{"bias", init::Scheme::constant(0)});
    }

    static constexpr Inferred output(const Dims& x) {
        if (x.rank == 0) return {rank_too_low, {0, 1}};
        if (x.back() != In) return {input_width_differs, {In, x.back()}};
        return x.with(x.rank - 1, Out);
    }

    static auto forward(const Operand auto& x, const Operand auto& weight, const Operand auto& bias) {
        const auto product = matmul_transposed(x, weight);
        return product + broadcast_like(bias, product);
    }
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
