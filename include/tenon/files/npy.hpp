// NPY, the format of NumPy's arrays.
#pragma once

#include "tenon/files/path.hpp"
#include "tenon/tensor/array.hpp"

namespace tenon::files {

/// The array in a file of version 1, 2 or 3, in either order and either byte order. It keeps the file's element type,
/// which is bool, an integer or a float, but float16 is widened to float32.
Array read_npy(const Path& path);

/// Replaces the file in one step, with version 1, row-major and little-endian.
void write_npy(const Path& path, const Array& array);

}  // namespace tenon::files
