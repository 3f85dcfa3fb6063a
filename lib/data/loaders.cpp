// Datasets from IDX, NPY and CSV files.
#include "tenon/data/loaders.hpp"

#include <fmt/core.h>

#include "data/fields.hpp"
#include "tenon/files/idx.hpp"
#include "tenon/files/npy.hpp"

namespace tenon::data::detail {

std::vector<Array> read_labelled_idx(const Path& images, const Path& labels, const Type& image) {
    const Array pixels = as_pixels(images.text, files::read_idx(images), image);
    const Array stored = files::read_idx(labels);
    if (stored.dtype().is_real())
        fail(fmt::format("{}: labels are integers, but it holds {}", labels.text, to_string(stored.dtype())));
    const Array classes = as_field(labels.text, stored, Tensor<int>::type);
    if (pixels.dims()[0] != classes.dims()[0]) {
        fail(fmt::format("{} has {} images, but {} has {} labels", images.text, pixels.dims()[0], labels.text,
                         classes.dims()[0]));
    }
    return {pixels, classes};
}

std::vector<Array> read_npy_fields(const std::vector<Path>& paths, const std::vector<Type>& fields) {
    std::vector<Array> arrays;
    for (std::size_t i = 0; i < paths.size(); ++i) {
        arrays.push_back(as_field(paths[i].text, files::read_npy(paths[i]), fields[i]));
        if (arrays[i].dims()[0] != arrays[0].dims()[0]) {
            fail(fmt::format("{} has {} samples, but {} has {}", paths[0].text, arrays[0].dims()[0], paths[i].text,
                             arrays[i].dims()[0]));
        }
    }
    return arrays;
}

std::vector<Array> read_csv_fields(const Path& path, const std::vector<std::string>* columns,
                                   const files::CsvFormat& format, const std::vector<Type>& fields) {
    std::size_t width = 0;
    for (const Type& field : fields) width += field.dims.size();
    if (columns != nullptr && columns->size() != width)
        fail(fmt::format("{}: a sample has {} elements, but {} columns are named", path.text, width, columns->size()));
    const Array table =
        columns != nullptr ? files::read_csv(path, *columns, format) : files::read_csv(path, width, format);

    const std::size_t rows = table.dims()[0];
    const auto* first = table.data<double>();
    std::vector<Array> arrays;
    for (const Type& field : fields) {
        const std::size_t size = field.dims.size();
        const Array own = Array::build<double>({rows, size}, [&](double* out) {
            for (std::size_t row = 0; row < rows; ++row) out = std::copy_n(first + row * width, size, out);
        });
        arrays.push_back(as_field(fmt::format("{}, field {}", path.text, arrays.size()), own, field));
        first += size;
    }
    return arrays;
}

}  // namespace tenon::data::detail
