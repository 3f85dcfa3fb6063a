// Safetensors, the format of weights and checkpoints.
#pragma once

#include <map>

#include "tenon/files/path.hpp"
#include "tenon/tensor/array.hpp"

namespace tenon::files {

/// Arrays by name, and the file's own strings.
struct NamedArrays : std::map<std::string, Array> {
    using map::map;

    std::map<std::string, std::string> metadata;
};

/// The arrays in a file, in its own element types, but with F16 and BF16 widened to float32.
/// Fails if the file is damaged, or if a later format version of Tenon wrote it.
NamedArrays read_safetensors(const Path& path);

/// Replaces the file in one step, and records the format version. The same arrays give the same bytes.
void write_safetensors(const Path& path, const NamedArrays& arrays);

}  // namespace tenon::files
