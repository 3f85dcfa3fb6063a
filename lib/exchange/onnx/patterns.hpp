// Runs of ONNX nodes that a runtime replaces by one kernel with other rounding.
#pragma once

#include "exchange/onnx/call.hpp"

namespace tenon::onnx {

/// If `quotient` is a layer norm written out, the primitive whose bounds also cover the fused kernel. It gives the
/// same bits. Otherwise `quotient` itself.
Value recognise_layer_norm(Scope& scope, const Value& quotient);

}  // namespace tenon::onnx
