// IDX, the format of MNIST and its relatives.
#pragma once

#include "tenon/files/path.hpp"
#include "tenon/tensor/array.hpp"

namespace tenon::files {

/// The array in an IDX file, gzipped or not, in the file's own element type.
Array read_idx(const Path& path);

}  // namespace tenon::files
