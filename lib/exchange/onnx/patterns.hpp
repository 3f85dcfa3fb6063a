// Runs of ONNX nodes that a runtime replaces by one kernel with other rounding.
#pragma once

#include "exchange/onnx/call.hpp"

namespace tenon::onnx {

/// If `quotient` is a layer norm written out, the primitive whose bounds also cover the fused kernel. It gives the
/// same bits. Otherwise `quotient` itself.
Value recognise_layer_norm(Scope& scope, const Value& quotient);

/// The operand of an erf. If it divides by a rough root of 2, a runtime may fuse it into a GELU with the true root. It
/// is then rebuilt with the same value and bits, and with bounds that cover both divisors.
Value cover_rough_gelu(Scope& scope, const Value& x);

}  // namespace tenon::onnx
