// ONNX's tensors as arrays.
#pragma once

#include <onnx/onnx_pb.h>

#include "exchange/onnx/call.hpp"

namespace tenon::onnx {

namespace proto = ::onnx;

/// Where a model's external data is looked for. It may not lie outside.
struct Folder {
    std::string path;
    std::map<std::string, std::uint64_t> bytes_read{};  ///< From each file.
};

Stored decode(const proto::TensorProto& tensor, Folder& folder);

/// An array of any built-in type, as the importer holds it.
Stored stored(const Array& array);

}  // namespace tenon::onnx
