// Layers that normalise the last axis of each sample.
#pragma once

#include "tenon/nn/dense.hpp"
#include "tenon/ops/primitives/rows.hpp"
#include "tenon/ops/reduce.hpp"

namespace tenon::nn {

/// (x - mean) / sqrt(variance + Epsilon), times a weight and plus a bias.
template <std::size_t Width, double Epsilon = 1e-5>
struct LayerNorm {
    static_assert(Width > 0 && Epsilon > 0, "the width and epsilon must be positive");

    static std::string name() { return "LayerNorm(" + std::to_string(Width) + ")"; }

    static constexpr auto parts() {
        return nn::parts(Parameter<Width>{"weight", init::Scheme::constant(1)},
                         Parameter<Width>{"bias", init::Scheme::constant(0)});
    }

    static constexpr Inferred output(const Dims& x) { return with_width(x, Width, Width); }

    static auto forward(const Operand auto& x, const Operand auto& weight, const Operand auto& bias) {
        return invoke_primitive<prim::Standardize::with(Epsilon)>(x) * broadcast_like(weight, x) +
               broadcast_like(bias, x);
    }
};

/// x / sqrt(mean(x^2) + Epsilon), times a weight. The default is PyTorch's for float32.
template <std::size_t Width, double Epsilon = 0x1p-23>
struct RMSNorm {
    static_assert(Width > 0 && Epsilon > 0, "the width and epsilon must be positive");

    static std::string name() { return "RMSNorm(" + std::to_string(Width) + ")"; }
    static constexpr auto parts() { return nn::parts(Parameter<Width>{"weight", init::Scheme::constant(1)}); }
    static constexpr Inferred output(const Dims& x) { return with_width(x, Width, Width); }

    template <Operand X>
    static auto forward(const X& x, const Operand auto& weight) {
        // `max` never wins; it shows interval bounds that the root is of a positive number.
        const auto scale = sqrt(max(mean<X::rank - 1>(square(x)) + Epsilon, Epsilon / 2));
        const auto per_row = tenon::detail::reshaped<X::shape::dims.with(X::rank - 1, 1)>(scale);
        return x / broadcast_like(per_row, x) * broadcast_like(weight, x);
    }
};

}  // namespace tenon::nn
