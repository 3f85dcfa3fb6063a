// Datasets from files. Run-time sizes are checked here, once.
#pragma once

#include "tenon/data/dataset.hpp"
#include "tenon/files/path.hpp"

namespace tenon::data {
namespace detail {

std::vector<Array> read_labelled_idx(const Path& images, const Path& labels, const Type& image);

}  // namespace detail

/// Images and their integer labels from two IDX files, gzipped or not. Unsigned bytes are divided by 255.
/// `Image` has the file's shape, apart from axes of length 1, or is flat.
template <AnyTensor Image>
    requires Native<typename Image::value_type>
Dataset<Image, Tensor<int>> from_idx(const Path& images, const Path& labels) {
    return Dataset<Image, Tensor<int>>{detail::read_labelled_idx(images, labels, Image::type)};
}

}  // namespace tenon::data
