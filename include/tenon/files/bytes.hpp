// Reading and writing whole files.
#pragma once

#include <string_view>

#include "tenon/files/path.hpp"

namespace tenon::files {

/// The most bytes that a reader accepts by default, after unpacking.
inline constexpr std::size_t size_limit = std::size_t{4} << 30;

/// The contents of a file, gzipped or not. Fails if they pass `limit`.
std::string read_bytes(const Path& path, std::size_t limit = size_limit);

/// Replaces a file in one step: after a failure or a crash it is either the old one or the new one, whole.
void write_bytes(const Path& path, std::string_view bytes);

}  // namespace tenon::files
