// The layer that turns tokens into vectors.
#pragma once

#include "tenon/nn/layer.hpp"
#include "tenon/ops/arrange.hpp"

namespace tenon::nn {

/// For each `int` token, its row of the weight [Tokens, Width]. Fails if a token is out of range.
/// The weight starts uniform with variance 1.
template <std::size_t Tokens, std::size_t Width>
struct Embedding {
    static constexpr bool takes_tokens = true;

    static std::string name() { return "Embedding(" + std::to_string(Tokens) + ", " + std::to_string(Width) + ")"; }

    static constexpr auto parts() {
        constexpr double root_of_3 = 1.7320508075688772;
        return nn::parts(Parameter<Tokens, Width>{"weight", init::Scheme::uniform(-root_of_3, root_of_3)});
    }

    static constexpr Inferred output(const Dims& tokens) { return tokens + Dims{Width}; }

    static auto forward(const Operand auto& tokens, const Operand auto& weight) { return gather(weight, tokens); }
};

}  // namespace tenon::nn
