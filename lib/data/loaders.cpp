// Fitting the arrays in files to a dataset's fields.
#include "tenon/data/loaders.hpp"

#include <fmt/core.h>

#include <range/v3/algorithm/equal.hpp>
#include <range/v3/view/remove.hpp>

#include "tenon/files/idx.hpp"
#include "tenon/ir/arithmetic.hpp"

namespace tenon::data::detail {
namespace {

/// `array` as samples of shape `sample`, which may differ from the file's by axes of length 1, or be flat.
Array as_samples(const Path& path, const Array& array, const Dims& sample) {
    const Dims stored = array.dims().sub(1);
    const bool flat = sample.rank == 1 && sample.size() == stored.size();
    if (array.dims().rank == 0 ||
        !(flat || ranges::equal(stored | ranges::views::remove(1U), sample | ranges::views::remove(1U)))) {
        fail(fmt::format("{}: its samples have shape {}, but {} is expected", path.text, to_string(stored),
                         to_string(sample)));
    }
    return {{array.dtype(), Dims{array.dims()[0]} + sample}, array.block()};
}

template <Native T>
Array as_pixels(const Array& array) {
    if (array.dtype() != dtype_of<std::uint8_t>) return ir::arithmetic<T>().convert(array);
    const auto* bytes = array.data<std::uint8_t>();
    return Array::build<T>(array.dims(), [&](T* out) {
        std::transform(bytes, bytes + array.size(), out, [](std::uint8_t byte) { return static_cast<T>(byte) / 255; });
    });
}

}  // namespace

std::vector<Array> read_labelled_idx(const Path& images, const Path& labels, const Type& image) {
    const StandardArithmetic standard;
    const Array pixels = as_samples(images, files::read_idx(images), image.dims);
    const Array classes = as_samples(labels, files::read_idx(labels), {});
    if (classes.dtype().is_real())
        fail(fmt::format("{}: labels are integers, but it holds {}", labels.text, to_string(classes.dtype())));
    if (pixels.dims()[0] != classes.dims()[0]) {
        fail(fmt::format("{} has {} images, but {} has {} labels", images.text, pixels.dims()[0], labels.text,
                         classes.dims()[0]));
    }
    return {image.dtype == dtype_of<float> ? as_pixels<float>(pixels) : as_pixels<double>(pixels),
            ir::arithmetic<int>().convert(classes)};
}

}  // namespace tenon::data::detail
