// All of Tenon but the exact and software scalar types. Link with libtenon.
#pragma once

// First, so that shape errors show a short chain of includes.
#include "tenon/tensor.hpp"

#include "tenon/autograd/functions.hpp"
#include "tenon/backend/plan.hpp"
#include "tenon/backend/ranks.hpp"
#include "tenon/cert/check.hpp"
#include "tenon/data/loaders.hpp"
#include "tenon/data/sampling.hpp"
#include "tenon/data/tokens.hpp"
#include "tenon/exchange/emit.hpp"
#include "tenon/exchange/onnx.hpp"
#include "tenon/exchange/report.hpp"
#include "tenon/exchange/vnnlib.hpp"
#include "tenon/files/idx.hpp"
#include "tenon/files/image.hpp"
#include "tenon/files/npy.hpp"
#include "tenon/files/safetensors.hpp"
#include "tenon/files/text.hpp"
#include "tenon/ir/interpreter.hpp"
#include "tenon/nn/layers.hpp"
#include "tenon/nn/model.hpp"
#include "tenon/nn/sgd_step.hpp"
#include "tenon/train/certified.hpp"
#include "tenon/train/curve.hpp"
#include "tenon/train/evaluate.hpp"
#include "tenon/train/objectives.hpp"
#include "tenon/train/trainer.hpp"
#include "tenon/verify/crown.hpp"
#include "tenon/verify/ibp.hpp"
#include "tenon/verify/range.hpp"
#include "tenon/verify/robustness.hpp"

namespace tenon::detail {

/// Keeps the library's kernels in a program whose operations are all eager.
[[gnu::used]] inline constexpr auto* tuned_kernels = &link_tuned;

}  // namespace tenon::detail
