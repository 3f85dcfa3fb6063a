// Gathering and scattering rows by their indices.
#include "backend/cpu/steps.hpp"

namespace tenon::backend::cpu {
namespace {

/// It has one unit, so that it may fail.
class RowsStep : public Step {
public:
    RowsStep(const View& indices, std::size_t shared_axes, std::size_t length, BufferId rows)
        : indices_{indices.layout}, shared_axes_{shared_axes}, length_{length} {
        reads = {{indices.buffer}};
        writes = {{rows}};
    }

    void run(const Frame& frame, std::size_t /*first*/, std::size_t /*last*/) const override {
        auto* rows = reinterpret_cast<std::size_t*>(frame.buffers[writes[0].buffer]);
        const int* indices = reinterpret_cast<const int*>(frame.buffers[reads[0].buffer]) + indices_.offset;
        prim::for_each_index({indices, indices_.dims}, shared_axes_, length_,
                             [&](std::size_t pick, std::size_t row) { rows[pick] = row; });
    }

private:
    Layout indices_;
    std::size_t shared_axes_;
    std::size_t length_;
};

/// Its units are the rows of its result.
class IndexStep : public Step {
public:
    IndexStep(const Kernels& kernels, const Indexing& indexing, const View& from, const View& to, std::size_t threads)
        : kernels_{&kernels}, indexing_{indexing}, offset_{from.layout.offset} {
        units = to.capacity / indexing.width;
        cycles = indexing.picks * (indexing.width / 4 + 8);
        // With a table for each sample, a slice of the batch keeps to its own part of both buffers.
        const bool whole = from.capacity == from.layout.dims.size();
        reads = {{from.buffer, whole ? indexing.tables : 1}, {indexing.rows}};
        writes = {{to.buffer, indexing.tables}};
        if (indexing.scatters && indexing.tables == 1) grain = divide_up(units, threads);  // each run reads all indices
    }

    void run(const Frame& frame, std::size_t first, std::size_t last) const override {
        const std::size_t width = indexing_.width;
        const std::size_t row_bytes = width * kernels_->element_bytes;
        const auto* rows = reinterpret_cast<const std::size_t*>(frame.buffers[indexing_.rows]);
        std::byte* from = frame.buffers[reads[0].buffer] + offset_ * kernels_->element_bytes;
        std::byte* to = frame.buffers[writes[0].buffer];
        if (!indexing_.scatters) {
            for (std::size_t pick = first; pick < last; ++pick)
                std::copy_n(from + rows[pick] * row_bytes, row_bytes, to + pick * row_bytes);
            return;
        }
        std::fill_n(to + first * row_bytes, (last - first) * row_bytes, std::byte{});
        const std::size_t length = units / indexing_.tables;
        const std::size_t each = indexing_.picks / indexing_.tables;
        for (std::size_t pick = first / length * each, end = divide_up(last, length) * each; pick < end; ++pick) {
            if (rows[pick] < first || rows[pick] >= last) continue;
            kernels_->accumulate({to + rows[pick] * row_bytes, 0, 1}, {from + pick * row_bytes, 0, 1}, 1, width);
        }
    }

private:
    const Kernels* kernels_;
    Indexing indexing_;
    std::size_t offset_;
};

}  // namespace

std::unique_ptr<Step> rows_step(const View& indices, std::size_t shared_axes, std::size_t length, BufferId rows) {
    return std::make_unique<RowsStep>(indices, shared_axes, length, rows);
}

std::unique_ptr<Step> index_step(const Kernels& kernels, const Indexing& indexing, const View& from, const View& to,
                                 std::size_t threads) {
    return std::make_unique<IndexStep>(kernels, indexing, from, to, threads);
}

}  // namespace tenon::backend::cpu
