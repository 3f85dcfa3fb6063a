// Rearranging a dataset's columns.
#include "tenon/data/sampling.hpp"

#include <fmt/core.h>

#include <cmath>

#include "data/batches.hpp"

namespace tenon::data::detail {

std::vector<Array> sliced(const std::vector<Column>& columns, std::size_t first, std::size_t count) {
    const std::size_t samples = samples_in(columns);
    if (first > samples || count > samples - first)
        fail(fmt::format("{} samples from sample {} on were asked for, but the dataset has {}", count, first, samples));
    std::vector<Array> arrays;
    for (const auto& [array, sample_bytes] : columns) {
        const void* start = static_cast<const std::byte*>(array.block().get()) + first * sample_bytes;
        arrays.emplace_back(Type{array.dtype(), array.dims().with(0, count)},
                            std::shared_ptr<const void>{array.block(), start});
    }
    return arrays;
}

std::vector<Array> shuffled(const std::vector<Column>& columns, std::uint64_t seed) {
    std::vector<std::size_t> order(samples_in(columns));
    draw_order(order, seed, 0);
    std::vector<Array> arrays;
    for (const Column& column : columns) {
        const auto block = tenon::detail::allocate<std::byte>(order.size() * column.sample_bytes);
        gather_samples(column, order, block.get());
        arrays.emplace_back(column.array.type(), block);
    }
    return arrays;
}

std::size_t share_of(std::size_t samples, double fraction) {
    const double count = std::round(fraction * static_cast<double>(samples));
    if (!(count >= 1 && count < static_cast<double>(samples)))
        fail(fmt::format("a split of {} samples at the fraction {} leaves one part empty", samples, fraction));
    return static_cast<std::size_t>(count);
}

std::size_t batch_count(std::size_t samples, std::size_t size) {
    if (size == 0) fail("a batch needs at least one sample");
    return samples / size + (samples % size == 0 ? 0 : 1);
}

}  // namespace tenon::data::detail
