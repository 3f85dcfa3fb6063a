// ONNX's tensors as arrays.
#pragma once

#include <onnx/onnx_pb.h>

#include "exchange/onnx/call.hpp"

namespace tenon::onnx {

namespace proto = ::onnx;

/// External data is looked for in `folder`, and may not lie outside it.
Stored decode(const proto::TensorProto& tensor, const std::string& folder);

/// An array of any built-in type, as the importer holds it.
Stored stored(const Array& array);

}  // namespace tenon::onnx
