// Pictures.
#pragma once

#include "tenon/files/path.hpp"
#include "tenon/tensor/array.hpp"

namespace tenon::files {

/// The most pixels in a picture.
inline constexpr std::size_t pixel_limit = std::size_t{1} << 26;

/// A PNG, JPEG, BMP, GIF, TGA, PGM or PPM file as `uint8` [channels, height, width]. It is converted to 1 to 4
/// channels: grey, grey and alpha, RGB, or RGBA. The decoder is stb's, which is meant for files that one trusts.
Array read_image(const Path& path, std::size_t channels);

}  // namespace tenon::files
