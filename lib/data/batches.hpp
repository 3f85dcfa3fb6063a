// Drawing batches from a dataset's columns.
#pragma once

#include <span>

#include "tenon/data/dataset.hpp"

namespace tenon::data {

/// Fills `order` with the permutation of one epoch.
void draw_order(std::span<std::size_t> order, std::uint64_t seed, std::size_t epoch);

/// Copies the chosen samples of a column to `out`.
void gather_samples(const Column& column, std::span<const std::size_t> samples, std::byte* out);

/// The batches of one epoch after another. An epoch holds each sample once, so its last batch may be short.
/// A batch depends only on its number and the seed. Drawing one allocates nothing.
class Batches {
public:
    /// Without `shuffle`, or if one batch holds everything, samples keep their order and are not copied.
    Batches(const std::vector<Column>& columns, std::size_t batch_size, bool shuffle, std::uint64_t seed);

    std::size_t samples() const { return samples_; }
    std::size_t per_epoch() const { return per_epoch_; }
    std::size_t size_of(std::size_t batch) const {
        return std::min(batch_size_, samples_ - batch % per_epoch() * batch_size_);
    }

    /// Sets the address of each field of the batch. They hold until the next call.
    void draw(std::size_t batch, std::span<const void*> fields);

private:
    std::vector<Column> columns_;
    std::size_t samples_;
    std::size_t batch_size_;
    std::size_t per_epoch_;
    std::uint64_t seed_;
    std::vector<std::size_t> order_;  ///< Empty if samples keep their order.
    std::size_t epoch_ = 0;
    std::vector<std::shared_ptr<std::byte>> gathered_;
};

}  // namespace tenon::data
