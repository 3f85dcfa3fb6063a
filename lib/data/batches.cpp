// Shuffling and gathering.
#include "data/batches.hpp"

#include <range/v3/numeric/iota.hpp>
#include <range/v3/view/chunk.hpp>

#include "tenon/scalar/random.hpp"

namespace tenon::data {

Batches::Batches(const std::vector<Column>& columns, std::size_t batch_size, bool shuffle, std::uint64_t seed)
    : columns_{columns},
      samples_{columns.empty() ? 0 : columns[0].array.dims()[0]},
      batch_size_{std::min(batch_size, samples_)},
      seed_{seed} {
    if (samples_ == 0) fail("the dataset has no samples");
    if (batch_size == 0) fail("a batch needs at least one sample");
    if (!shuffle || batch_size_ == samples_) return;
    order_.resize(samples_);
    shuffle_for(0);
    for (const Column& column : columns)
        gathered_.push_back(tenon::detail::allocate<std::byte>(batch_size_ * column.sample_bytes));
}

/// Fisher and Yates on Tenon's own generator: the standard shuffle differs from library to library.
void Batches::shuffle_for(std::size_t epoch) {
    ranges::iota(order_, std::size_t{0});
    const std::uint64_t stream = rng::split(rng::mix(seed_), epoch);
    for (std::size_t i = 1; i < samples_; ++i) std::swap(order_[i], order_[rng::bits(stream, i) % (i + 1)]);
    epoch_ = epoch;
}

void Batches::draw(std::size_t batch, std::span<const void*> fields) {
    const std::size_t place = batch % per_epoch();
    if (!order_.empty() && batch / per_epoch() != epoch_) shuffle_for(batch / per_epoch());
    for (std::size_t field = 0; field < columns_.size(); ++field) {
        const std::size_t bytes = columns_[field].sample_bytes;
        const auto* first = static_cast<const std::byte*>(columns_[field].array.block().get());
        if (order_.empty()) {
            fields[field] = first + place * batch_size_ * bytes;
            continue;
        }
        std::byte* out = gathered_[field].get();
        fields[field] = out;
        const auto chunks = order_ | ranges::views::chunk(static_cast<std::ptrdiff_t>(batch_size_));
        for (const std::size_t sample : chunks[static_cast<std::ptrdiff_t>(place)])
            out = std::copy_n(first + sample * bytes, bytes, out);
    }
}

}  // namespace tenon::data
