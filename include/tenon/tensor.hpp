// Shapes, tensors and eager operations. Header-only; builds with -fno-exceptions -fno-rtti.
#pragma once

// First, so that shape errors show a short chain of includes.
#include "tenon/ops/functions/arithmetic.hpp"

#include "tenon/ops/activations.hpp"
#include "tenon/ops/arrange.hpp"
#include "tenon/ops/clamp.hpp"
#include "tenon/ops/contract.hpp"
#include "tenon/ops/convert.hpp"
#include "tenon/ops/einsum.hpp"
#include "tenon/ops/functions.hpp"
#include "tenon/ops/join.hpp"
#include "tenon/ops/losses.hpp"
#include "tenon/ops/reduce.hpp"
#include "tenon/ops/softmax.hpp"
#include "tenon/ops/spatial.hpp"
#include "tenon/tensor/init.hpp"
#include "tenon/tensor/print.hpp"
#include "tenon/tensor/view.hpp"
