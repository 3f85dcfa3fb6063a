// Reading and writing whole files.
#pragma once

#include <memory>
#include <string_view>

#include "tenon/files/path.hpp"

namespace tenon::files {

/// The most bytes that a reader accepts by default, after unpacking.
inline constexpr std::size_t size_limit = std::size_t{4} << 30;

/// The bytes of a file, and the block that holds them.
struct Contents {
    std::string_view bytes;
    std::shared_ptr<const void> owner;
};

/// The contents of a file, gzipped or not. Fails if they pass `limit`.
Contents read_contents(const Path& path, std::size_t limit = size_limit);
std::string read_bytes(const Path& path, std::size_t limit = size_limit);

/// Replaces a file in one step: after a failure or a crash it is either the old one or the new one, whole.
void write_bytes(const Path& path, std::string_view bytes);

}  // namespace tenon::files
