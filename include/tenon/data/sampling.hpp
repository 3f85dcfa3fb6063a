// Shuffling, splitting and batching a dataset. A seed gives the same order on every machine.
#pragma once

#include <range/v3/view/iota.hpp>
#include <range/v3/view/transform.hpp>

#include "tenon/data/dataset.hpp"
#include "tenon/ir/graph.hpp"

namespace tenon::data {
namespace detail {

std::vector<Array> sliced(const std::vector<Column>& columns, std::size_t first, std::size_t count);
std::vector<Array> shuffled(const std::vector<Column>& columns, std::uint64_t seed);
std::size_t share_of(std::size_t samples, double fraction);
std::size_t batch_count(std::size_t samples, std::size_t size);

}  // namespace detail

/// `count` samples from `first` on, sharing the data. Fails if they pass the end.
template <AnyTensor... Fields>
Dataset<Fields...> slice(const Dataset<Fields...>& dataset, std::size_t first, std::size_t count) {
    return Dataset<Fields...>{detail::sliced(dataset.columns(), first, count)};
}

/// A copy in a random order: that of the first epoch of a run with this seed.
template <AnyTensor... Fields>
Dataset<Fields...> shuffle(const Dataset<Fields...>& dataset, std::uint64_t seed) {
    return Dataset<Fields...>{detail::shuffled(dataset.columns(), seed)};
}

/// The first `fraction` of the samples, to the nearest one, and the rest. Fails if either part would be empty.
template <AnyTensor... Fields>
std::pair<Dataset<Fields...>, Dataset<Fields...>> split(const Dataset<Fields...>& dataset, double fraction) {
    const std::size_t count = detail::share_of(dataset.size(), fraction);
    return {slice(dataset, 0, count), slice(dataset, count, dataset.size() - count)};
}

/// A random-access view of slices of `size` samples. The last may be short.
template <AnyTensor... Fields>
auto batches(const Dataset<Fields...>& dataset, std::size_t size) {
    return ranges::views::iota(std::size_t{0}, detail::batch_count(dataset.size(), size)) |
           ranges::views::transform([dataset, size](std::size_t batch) {
               return slice(dataset, batch * size, std::min(size, dataset.size() - batch * size));
           });
}

/// The inverse of `from_tensors`: a tuple with a tensor for each field. Fails unless there are `Count` samples.
template <std::size_t Count, AnyTensor... Fields>
auto to_tensors(const Dataset<Fields...>& dataset) {
    using Stacks = std::tuple<typename tenon::detail::Stack<Count>::template Of<Fields>...>;
    const std::vector<Array> arrays = detail::sliced(dataset.columns(), 0, std::max(Count, dataset.size()));
    return tenon::detail::Results<Stacks>::from(std::span{arrays});
}

}  // namespace tenon::data
