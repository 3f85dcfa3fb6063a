// A dataset from a folder of pictures for each class.
#include <fmt/core.h>

#include <boost/algorithm/string/predicate.hpp>
#include <filesystem>
#include <set>

#include "data/fields.hpp"
#include "tenon/data/loaders.hpp"
#include "tenon/files/image.hpp"

namespace tenon::data::detail {
namespace {

namespace fs = std::filesystem;

/// Formats that cannot be decoded count too, so that no picture is left out in silence.
bool is_picture(const fs::path& path) {
    constexpr const char* endings[]{".png", ".jpg", ".jpeg", ".jfif", ".bmp",  ".gif",  ".tga",
                                    ".pgm", ".ppm", ".tif",  ".tiff", ".webp", ".heic", ".avif"};
    return std::ranges::any_of(
        endings, [&](const char* ending) { return boost::iends_with(path.native(), ending, std::locale::classic()); });
}

/// Sorted, and without what is hidden or what archivers add.
std::set<fs::path> entries_of(const fs::path& folder) {
    std::set<fs::path> entries;
    for (const fs::path& path : fs::directory_iterator{folder}) {
        if (!path.filename().native().starts_with('.') && path.filename() != "__MACOSX") entries.insert(path);
    }
    return entries;
}

void collect_pictures(const fs::path& folder, std::vector<fs::path>& pictures) {
    for (const fs::path& path : entries_of(folder)) {
        if (fs::is_directory(fs::symlink_status(path))) {
            collect_pictures(path, pictures);
        } else if (is_picture(path)) {
            pictures.push_back(path);
        }
    }
}

}  // namespace

std::vector<Array> read_image_folder(const Path& folder, const Type& image, std::vector<std::string>& classes) try {
    std::vector<fs::path> pictures;
    std::vector<int> labels;
    for (const fs::path& path : entries_of(folder.text)) {
        if (!fs::is_directory(path)) {
            if (is_picture(path)) fail(path.string() + ": the picture is not in the folder of a class");
            continue;
        }
        collect_pictures(path, pictures);
        if (pictures.size() == labels.size()) fail(path.string() + ": the class has no pictures");
        labels.resize(pictures.size(), static_cast<int>(classes.size()));
        classes.push_back(path.filename());
    }
    if (classes.empty()) fail(folder.text + ": it has no folders, but one for each class is expected");
    require_room(folder.text, pictures.size(), image);

    const Dims& dims = image.dims;
    const Array pixels = Array::build<std::uint8_t>(Dims{pictures.size()} + dims, [&](std::uint8_t* out) {
        for (const fs::path& path : pictures) {
            const Array picture = files::read_image(path, dims[0]);
            if (picture.dims() != dims) {
                fail(fmt::format("{}: it is {} pixels wide and {} high, but {} and {} are expected", path.string(),
                                 picture.dims()[2], picture.dims()[1], dims[2], dims[1]));
            }
            out = std::copy_n(picture.data<std::uint8_t>(), dims.size(), out);
        }
    });
    return {as_pixels(folder.text, pixels, image),
            Array::build<int>({labels.size()}, [&](int* out) { std::ranges::copy(labels, out); })};
} catch (const fs::filesystem_error& error) {
    fail(fmt::format("cannot read {}: {}", error.path1().string(), error.code().message()));
}

}  // namespace tenon::data::detail
