// The list of all primitives. Every pass reaches a node's rules through it.
#pragma once

#include "tenon/ops/functions.hpp"
#include "tenon/ops/primitives/assembly.hpp"
#include "tenon/ops/primitives/conv.hpp"
#include "tenon/ops/primitives/indexing.hpp"
#include "tenon/ops/primitives/matmul.hpp"
#include "tenon/ops/primitives/reductions.hpp"
#include "tenon/ops/primitives/rows.hpp"
#include "tenon/ops/primitives/training.hpp"
#include "tenon/ops/primitives/views.hpp"
#include "tenon/ops/primitives/windows.hpp"

namespace tenon::prim {

using All = Functions::With<Alias, Detach, Reshape, Permute, Broadcast, Slice, Embed, Concat, Gather, Scatter, Sum,
                            Amax, Matmul, Conv, Windows, Overlap, Softmax, Standardize, Noise, BatchMean>;

/// Returns `call(operand(0), ..., operand(P::arity - 1))`.
template <Primitive P>
constexpr decltype(auto) with_operands(auto operand, auto call) {
    return [&]<std::size_t... I>(std::index_sequence<I...>) -> decltype(auto) {
        return call(operand(I)...);
    }(std::make_index_sequence<P::arity>{});
}

}  // namespace tenon::prim
