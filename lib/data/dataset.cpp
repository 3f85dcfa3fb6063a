// The run-time checks of a dataset.
#include "tenon/data/dataset.hpp"

#include <fmt/core.h>

namespace tenon::data::detail {

void require_columns(const std::vector<Array>& arrays, const std::vector<Type>& fields) {
    if (arrays.size() != fields.size())
        fail(fmt::format("a sample has {} fields, but {} arrays were given", fields.size(), arrays.size()));
    for (std::size_t i = 0; i < arrays.size(); ++i) {
        const Type wanted{fields[i].dtype, Dims{arrays[0].dims()[0]} + fields[i].dims};
        require_type(arrays[i].type(), wanted, fmt::format("field {} of the dataset", i));
    }
}

}  // namespace tenon::data::detail
