// Shuffling and gathering.
#include "data/batches.hpp"

#include <range/v3/numeric/iota.hpp>

#include "tenon/data/sampling.hpp"
#include "tenon/scalar/random.hpp"

namespace tenon::data {

/// Fisher and Yates on Tenon's own generator: the standard shuffle differs from library to library.
void draw_order(std::span<std::size_t> order, std::uint64_t seed, std::size_t epoch) {
    ranges::iota(order, std::size_t{0});
    const std::uint64_t stream = rng::split(rng::mix(seed), epoch);
    for (std::size_t i = 1; i < order.size(); ++i) std::swap(order[i], order[rng::bits(stream, i) % (i + 1)]);
}

void gather_samples(const Column& column, std::span<const std::size_t> samples, std::byte* out) {
    const auto* first = static_cast<const std::byte*>(column.array.block().get());
    for (const std::size_t sample : samples)
        out = std::copy_n(first + sample * column.sample_bytes, column.sample_bytes, out);
}

Batches::Batches(const std::vector<Column>& columns, std::size_t batch_size, bool shuffle, std::uint64_t seed)
    : columns_{columns},
      samples_{samples_in(columns)},
      batch_size_{std::min(batch_size, samples_)},
      per_epoch_{detail::batch_count(samples_, batch_size)},
      seed_{seed} {
    if (samples_ == 0) fail("the dataset has no samples");
    if (!shuffle || batch_size_ == samples_) return;
    order_.resize(samples_);
    draw_order(order_, seed_, epoch_);
    for (const Column& column : columns)
        gathered_.push_back(tenon::detail::allocate<std::byte>(batch_size_ * column.sample_bytes));
}

void Batches::draw(std::size_t batch, std::span<const void*> fields) {
    const std::size_t first = batch % per_epoch_ * batch_size_;
    if (!order_.empty() && std::exchange(epoch_, batch / per_epoch_) != batch / per_epoch_)
        draw_order(order_, seed_, epoch_);
    for (std::size_t field = 0; field < columns_.size(); ++field) {
        const Column& column = columns_[field];
        if (order_.empty()) {
            fields[field] = static_cast<const std::byte*>(column.array.block().get()) + first * column.sample_bytes;
        } else {
            gather_samples(column, std::span{order_}.subspan(first, size_of(batch)), gathered_[field].get());
            fields[field] = gathered_[field].get();
        }
    }
}

}  // namespace tenon::data
