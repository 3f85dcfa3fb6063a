// The list of all primitives. Every pass reaches a node's rules through it.
#pragma once

#include "tenon/ops/functions.hpp"
#include "tenon/ops/primitives/assembly.hpp"
#include "tenon/ops/primitives/conv.hpp"
#include "tenon/ops/primitives/converting.hpp"
#include "tenon/ops/primitives/custom.hpp"
#include "tenon/ops/primitives/indexing.hpp"
#include "tenon/ops/primitives/matmul.hpp"
#include "tenon/ops/primitives/reductions.hpp"
#include "tenon/ops/primitives/rows.hpp"
#include "tenon/ops/primitives/training.hpp"
#include "tenon/ops/primitives/views.hpp"
#include "tenon/ops/primitives/windows.hpp"

namespace tenon::prim {

using All = Functions::With<Alias, Detach, Reshape, Permute, Broadcast, Slice, Embed, Concat, Gather, Scatter, Sum,
                            Amax, Matmul, Conv, Windows, Overlap, Softmax, Standardize, Noise, BatchMean, Cast, Argmax,
                            Custom<1>, Custom<2>, Custom<3>>;

}  // namespace tenon::prim
