// Self-attention over sequences [length, Width].
#pragma once

#include "tenon/nn/memory.hpp"
#include "tenon/ops/join.hpp"
#include "tenon/ops/softmax.hpp"

namespace tenon::nn {

struct AttentionOptions {
    bool causal = false;  ///< Whether an entry sees only itself and those before it.
};

/// PyTorch's `MultiheadAttention`, with the input as query, key and value. A causal one can be stepped: it then caches
/// the keys and values of as many entries as the model's sequences have, and forgets the oldest.
template <std::size_t Width, std::size_t Heads, AttentionOptions Options = AttentionOptions{}>
class MultiHeadAttention {
    static_assert(Heads > 0 && Width % Heads == 0, "the heads must divide the width");
    static constexpr std::size_t depth = Width / Heads;

    /// The score of a hidden key. Its weight is exactly 0, and it is finite, so that interval bounds exist.
    static constexpr double hidden = -1e30;

public:
    static std::string name() {
        return "MultiHeadAttention(" + std::to_string(Width) + ", " + std::to_string(Heads) +
               (Options.causal ? ", causal)" : ")");
    }

    static constexpr auto parts() {
        return nn::parts(Parameter<3 * Width, Width>{"in_proj_weight", init::Scheme::xavier()},
                         Parameter<3 * Width>{"in_proj_bias", init::Scheme::constant(0)},
                         Child{"out_proj", Linear<Width, Width>{}});
    }

    static constexpr Inferred output(const Dims& x) { return sequence_of(x, Width, Width); }

    template <Operand X>
    static auto forward(const X& x, const auto& weight, const auto& bias, const auto& out_proj) {
        const auto all = scores(project<0>(x, weight, bias), project<1>(x, weight, bias));
        const auto values = project<2>(x, weight, bias);
        if constexpr (Options.causal) {
            constexpr std::size_t length = X::shape::dims[0];
            using Mask = Tensor<typename X::value_type, length, length>;
            const Mask visible = Mask::generate([](std::size_t i) { return i % length <= i / length ? 1 : 0; });
            return out_proj(mix(masked(all, visible), values));
        } else {
            return out_proj(mix(all, values));
        }
    }

    /// The keys, the values, and a 1 for each entry that is there.
    static constexpr std::size_t memory_size(std::size_t length) { return length * (2 * Width + 1); }

    template <Real T, std::size_t Length>
    static auto step(Memory<T, Length>& memory, const Operand auto& x, const auto& weight, const auto& bias,
                     const auto& out_proj) {
        static_assert(Options.causal, "only causal attention can be stepped");
        const auto remember = [&]<Operand Entry>(const Entry& entry) {
            return memory.update(ShapeFrom<Entry::shape::dims.with(0, Length)>{},
                                 [&](const auto& cache) { return slice<0, 1, Length>(concat(cache, entry)); });
        };
        const auto keys = remember(project<1>(x, weight, bias));
        const auto values = remember(project<2>(x, weight, bias));
        const auto visible = remember(Tensor<T, 1>::ones());
        return out_proj(mix(masked(scores(project<0>(x, weight, bias), keys), visible), values));
    }

private:
    /// The queries, the keys or the values.
    template <std::size_t Index>
    static auto project(const auto& x, const auto& weight, const auto& bias) {
        return linear(x, slice<0, Index * Width, Width>(weight), slice<0, Index * Width, Width>(bias));
    }

    template <Operand X>
    static auto by_head(const X& x) {
        return permute<1, 0, 2>(reshape<X::shape::dims[0], Heads, depth>(x));
    }

    /// [Heads, queries, keys].
    static auto scores(const auto& queries, const auto& keys) {
        return matmul_transposed(by_head(queries * (1 / std::sqrt(double{depth}))), by_head(keys));
    }

    template <Operand Scores, Operand Mask>
    static auto masked(const Scores& all, const Mask& visible) {
        if constexpr (AnyVar<Scores> && !AnyVar<Mask>) {
            return masked(all, VarLike<Mask>{lift(builder_of(all), visible)});  // one copy for all heads
        } else {
            return where(broadcast_like(visible, all), all, hidden);
        }
    }

    template <Operand Scores>
    static auto mix(const Scores& all, const auto& values) {
        return reshape<Scores::shape::dims[1], Width>(permute<1, 0, 2>(matmul(softmax(all), by_head(values))));
    }
};

}  // namespace tenon::nn
