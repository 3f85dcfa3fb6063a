// The layers that a transformer adds to attention.
#pragma once

#include "tenon/nn/attention.hpp"
#include "tenon/nn/layer_norm.hpp"
#include "tenon/ops/activations.hpp"

namespace tenon {

inline constexpr Cause sequence_too_long{"the sequence has {} entries, but the layer has {} positions"};

namespace nn {

/// PyTorch's `TransformerEncoderLayer` with `norm_first`, GELU and no dropout.
template <std::size_t Width, std::size_t Heads, std::size_t Hidden, AttentionOptions Options = AttentionOptions{}>
struct TransformerBlock {
    static std::string name() {
        return "TransformerBlock(" + std::to_string(Width) + ", " + std::to_string(Heads) + ", " +
               std::to_string(Hidden) + (Options.causal ? ", causal)" : ")");
    }

    static constexpr auto parts() {
        return nn::parts(Child{"self_attn", MultiHeadAttention<Width, Heads, Options>{}},
                         Child{"linear1", Linear<Width, Hidden>{}}, Child{"linear2", Linear<Hidden, Width>{}},
                         Child{"norm1", LayerNorm<Width>{}}, Child{"norm2", LayerNorm<Width>{}});
    }

    static constexpr Inferred output(const Dims& x) { return sequence_of(x, Width, Width); }

    static auto forward(const Operand auto& x, const auto& self_attn, const auto& linear1, const auto& linear2,
                        const auto& norm1, const auto& norm2) {
        const auto attended = x + self_attn(norm1(x));
        return attended + linear2(gelu(linear1(norm2(attended))));
    }
};

/// Adds row t of a learned weight [Positions, Width] to entry t of a sequence.
template <std::size_t Positions, std::size_t Width>
struct PositionalEmbedding {
    static std::string name() {
        return "PositionalEmbedding(" + std::to_string(Positions) + ", " + std::to_string(Width) + ")";
    }

    static constexpr auto parts() {
        return nn::parts(Parameter<Positions, Width>{"weight", init::Scheme::normal(0, 1)});
    }

    static constexpr Inferred output(const Dims& x) {
        if (x.rank == 2 && x[0] > Positions) return {sequence_too_long, {x[0], Positions}};
        return sequence_of(x, Width, Width);
    }

    template <Operand X>
    static auto forward(const X& x, const Operand auto& weight) {
        return x + take<0, X::shape::dims[0]>(weight);
    }

    /// A 1 for each position that has been used.
    static constexpr std::size_t memory_size(std::size_t /*length*/) { return Positions; }
    static constexpr std::size_t most_steps = Positions;

    template <Real T, std::size_t Length>
    static auto step(Memory<T, Length>& memory, const Operand auto& x, const Operand auto& weight) {
        const auto used = memory.update(Shape<Positions>{}, [](const auto& before) {
            return take<0, Positions>(concat(Tensor<T, 1>::ones(), before));
        });
        const auto latest = used - slice<0, 1, Positions>(pad<0, 0, 1>(used));
        return x + matmul(reshape<1, Positions>(latest), weight);
    }
};

}  // namespace nn
}  // namespace tenon
