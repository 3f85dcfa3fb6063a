// Datasets from files. Run-time sizes are checked here, once.
#pragma once

#include "tenon/data/dataset.hpp"
#include "tenon/files/csv.hpp"

namespace tenon::data {

/// A field that a loader fills. An `int` field takes whole numbers alone.
template <class X>
concept Loadable = AnyTensor<X> && (Native<typename X::value_type> || std::same_as<typename X::value_type, int>);

/// From braces or a vector. A plain vector would let g++ 12 mistake a `CsvFormat` in braces for one.
struct ColumnNames {
    std::vector<std::string> names;

    ColumnNames(std::initializer_list<std::string_view> list) : names(list.begin(), list.end()) {}
    ColumnNames(std::vector<std::string> list) : names{std::move(list)} {}
};

namespace detail {

std::vector<Array> read_labelled_idx(const Path& images, const Path& labels, const Type& image);
std::vector<Array> read_npy_fields(const std::vector<Path>& paths, const std::vector<Type>& fields);
std::vector<Array> read_csv_fields(const Path& path, const std::vector<std::string>* columns,
                                   const files::CsvFormat& format, const std::vector<Type>& fields);
std::vector<Array> read_image_folder(const Path& folder, const Type& image, std::vector<std::string>& classes);

}  // namespace detail

/// Images and their integer labels from two IDX files, gzipped or not. Unsigned bytes are divided by 255.
/// `Image` has the file's shape, apart from axes of length 1, or one of the two is flat.
template <AnyTensor Image>
    requires Native<typename Image::value_type>
Dataset<Image, Tensor<int>> from_idx(const Path& images, const Path& labels) {
    return Dataset<Image, Tensor<int>>{detail::read_labelled_idx(images, labels, Image::type)};
}

/// An NPY file for each field, with the samples along its leading axis. Shapes fit as above. Nothing is scaled.
template <Loadable... Fields, std::convertible_to<Path>... Paths>
    requires(sizeof...(Fields) == sizeof...(Paths))
Dataset<Fields...> from_npy(const Paths&... paths) {
    return Dataset<Fields...>{detail::read_npy_fields({Path{paths}...}, {Fields::type...})};
}

/// A sample for each row of a table. The named columns fill the elements of the fields, in order.
template <Loadable... Fields>
Dataset<Fields...> from_csv(const Path& path, const ColumnNames& columns, const files::CsvFormat& format = {}) {
    return Dataset<Fields...>{detail::read_csv_fields(path, &columns.names, format, {Fields::type...})};
}

/// The same with all columns, in the file's order.
template <Loadable... Fields>
Dataset<Fields...> from_csv(const Path& path, const files::CsvFormat& format = {}) {
    return Dataset<Fields...>{detail::read_csv_fields(path, nullptr, format, {Fields::type...})};
}

template <AnyTensor Image>
struct ImageFolder {
    Dataset<Image, Tensor<int>> dataset;
    std::vector<std::string> classes;  ///< By label.
};

/// The pictures under `folder`, which has a folder for each class. Classes and pictures are sorted by name.
/// `Image` is [channels, height, width], with elements from 0 to 1. Every picture must have that height and width.
template <AnyTensor Image>
    requires Native<typename Image::value_type> && (Image::rank == 3)
ImageFolder<Image> from_image_folder(const Path& folder) {
    std::vector<std::string> classes;
    Dataset<Image, Tensor<int>> dataset{detail::read_image_folder(folder, Image::type, classes)};
    return {std::move(dataset), std::move(classes)};
}

}  // namespace tenon::data
