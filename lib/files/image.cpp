// Decoding pictures, through stb.
#include "tenon/files/image.hpp"

#include <fmt/core.h>
#include <stb_image.h>

#include "tenon/files/bytes.hpp"

namespace tenon::files {

Array read_image(const Path& path, std::size_t channels) {
    if (channels < 1 || channels > 4)
        fail(fmt::format("{}: a picture has 1 to 4 channels, not {}", path.text, channels));
    const auto [file, owner] = read_contents(path, std::size_t{1} << 30);
    const auto* bytes = reinterpret_cast<const stbi_uc*>(file.data());
    const auto length = static_cast<int>(file.size());
    int width = 0;
    int height = 0;
    int stored = 0;
    if (stbi_info_from_memory(bytes, length, &width, &height, &stored) == 0)
        fail(path.text + ": not a PNG, JPEG, BMP, GIF, TGA, PGM or PPM picture");
    if (std::abs(std::int64_t{width} * height) > std::int64_t{pixel_limit})
        fail(fmt::format("{}: {} by {} pixels are above the limit of {}", path.text, width, height, pixel_limit));

    const std::unique_ptr<stbi_uc, decltype(&stbi_image_free)> pixels{
        stbi_load_from_memory(bytes, length, &width, &height, &stored, static_cast<int>(channels)), stbi_image_free};
    if (!pixels) fail(path.text + ": the picture is damaged or cut short");
    const Dims dims{channels, static_cast<std::size_t>(height), static_cast<std::size_t>(width)};
    return Array::build<std::uint8_t>(dims, [&](std::uint8_t* out) {
        for (std::size_t channel = 0, count = dims.size(1); channel < channels; ++channel) {
            for (std::size_t i = 0; i < count; ++i) *out++ = pixels.get()[i * channels + channel];
        }
    });
}

}  // namespace tenon::files
