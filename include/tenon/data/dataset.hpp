// Samples with typed fields.
#pragma once

#include <range/v3/view/facade.hpp>
#include <tuple>
#include <vector>

#include "tenon/tensor/tensor.hpp"

namespace tenon {

inline constexpr Cause sample_counts_differ{"the numbers of samples differ: {} and {}"};

namespace data {

/// One field of every sample, along the leading axis.
struct Column {
    Array array;
    std::size_t sample_bytes;
};

inline std::size_t samples_in(const std::vector<Column>& columns) {
    return columns.empty() ? 0 : columns[0].array.dims()[0];
}

/// The most bytes that a loader puts in one column.
inline constexpr std::size_t memory_limit = std::size_t{16} << 30;

namespace detail {

/// Fails unless the arrays hold equally many samples of the given types, whose elements have the given bytes.
std::shared_ptr<const std::vector<Column>> columns_of(const std::vector<Array>& arrays,
                                                      std::initializer_list<Type> fields,
                                                      std::initializer_list<std::size_t> element_bytes);

template <AnyTensor First, AnyTensor... Rest>
inline constexpr Inferred stacked = []() -> Inferred {
    for (const Dims& dims : {First::shape::dims, Rest::shape::dims...}) {
        if (dims.rank == 0) return {rank_too_low, {0, 1}};
        if (dims[0] != First::shape::dims[0]) return {sample_counts_differ, {First::shape::dims[0], dims[0]}};
    }
    return Dims{};
}();

template <AnyTensor X>
using SampleOf = TensorOf<typename X::value_type, ShapeFrom<X::shape::dims.sub(1)>>;

}  // namespace detail

/// A random-access view of `std::tuple<Fields...>`, such as an input and its target. Copies share the data.
template <AnyTensor... Fields>
    requires(sizeof...(Fields) > 0)
class Dataset : public ranges::view_facade<Dataset<Fields...>, ranges::finite> {
public:
    using Sample = std::tuple<Fields...>;

    Dataset() = default;

    /// The checked cast from run-time data: an array for each field, with the samples along its leading axis.
    explicit Dataset(const std::vector<Array>& arrays)
        : columns_{detail::columns_of(arrays, {Fields::type...}, {sizeof(typename Fields::value_type)...})} {}

    std::size_t size() const { return samples_in(columns()); }
    const std::vector<Column>& columns() const { return *columns_; }

    /// Fails if there is no such sample.
    Sample operator[](std::size_t index) const { return Cursor{columns_, static_cast<std::ptrdiff_t>(index)}.read(); }

private:
    friend ranges::range_access;
    using Columns = std::shared_ptr<const std::vector<Column>>;

    struct Cursor {
        Columns columns;
        std::ptrdiff_t index = 0;

        Sample read() const {
            const auto row = static_cast<std::size_t>(index);
            if (row >= samples_in(*columns)) fail("the dataset has no sample " + std::to_string(row));
            const Column* column = columns->data();
            return {Fields::build([&, from = column++](auto* out) {
                std::copy_n(from->array.template data<typename Fields::value_type>() + row * Fields::size(),
                            Fields::size(), out);
            })...};
        }
        bool equal(const Cursor& other) const { return index == other.index; }
        void next() { ++index; }
        void prev() { --index; }
        void advance(std::ptrdiff_t steps) { index += steps; }
        std::ptrdiff_t distance_to(const Cursor& other) const { return other.index - index; }
    };

    Cursor begin_cursor() const { return {columns_, 0}; }
    Cursor end_cursor() const { return {columns_, static_cast<std::ptrdiff_t>(size())}; }

    Columns columns_ = std::make_shared<const std::vector<Column>>();
};

/// A sample for each entry of the tensors' shared leading axis.
template <AnyTensor... Stacks>
    requires(detail::stacked<Stacks...>.ok)
auto from_tensors(const Stacks&... stacks) {
    return Dataset<detail::SampleOf<Stacks>...>{std::vector<Array>{stacks.array()...}};
}
template <AnyTensor... Stacks, class ShapeError = Diagnosis<detail::stacked<Stacks...>>>
void from_tensors(const Stacks&...) = delete;

}  // namespace data
}  // namespace tenon
