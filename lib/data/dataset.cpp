// The run-time checks of a dataset.
#include "tenon/data/dataset.hpp"

#include <fmt/core.h>

namespace tenon::data::detail {

std::shared_ptr<const std::vector<Column>> columns_of(const std::vector<Array>& arrays,
                                                      std::initializer_list<Type> fields,
                                                      std::initializer_list<std::size_t> element_bytes) {
    if (arrays.size() != fields.size())
        fail(fmt::format("a sample has {} fields, but {} arrays were given", fields.size(), arrays.size()));
    std::vector<Column> columns;
    for (std::size_t i = 0; i < arrays.size(); ++i) {
        const Type& field = fields.begin()[i];
        require_type(arrays[i].type(), {field.dtype, Dims{arrays[0].dims()[0]} + field.dims},
                     fmt::format("field {} of the dataset", i));
        columns.push_back({arrays[i], field.dims.size() * element_bytes.begin()[i]});
    }
    return std::make_shared<const std::vector<Column>>(std::move(columns));
}

}  // namespace tenon::data::detail
