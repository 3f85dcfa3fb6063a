// Gathering and scattering rows by their indices.
#include "backend/cpu/steps.hpp"

namespace tenon::backend::cpu {
namespace {

const int* indices_in(const Frame& frame, const View& indices) {
    return reinterpret_cast<const int*>(frame.buffers[indices.buffer]) + indices.layout.offset;
}

/// It has one unit, so that it may fail.
class CheckStep : public Step {
public:
    CheckStep(const View& indices, std::size_t length, BufferId token) : indices_{indices}, length_{length} {
        reads = {{indices.buffer}};
        writes = {{token}};
    }

    void run(const Frame& frame, std::size_t /*first*/, std::size_t /*last*/) const override {
        prim::for_each_index({indices_in(frame, indices_), indices_.layout.dims}, 0, length_,
                             [](auto... /*places*/) {});
    }

private:
    View indices_;
    std::size_t length_;
};

/// Its units are the rows of its result.
class IndexStep : public Step {
public:
    IndexStep(const Kernels& kernels, const Indexing& indexing, const View& from, const View& to, std::size_t threads)
        : kernels_{&kernels},
          indexing_{indexing},
          offset_{from.layout.offset},
          each_{indexing.indices.layout.dims.size() / indexing.tables} {
        units = to.capacity / indexing.width;
        cycles = each_ * indexing.tables * (indexing.width / 4 + 8);
        // With a table for each sample, a slice of the batch keeps to its own part of both buffers.
        const bool whole = from.capacity == from.layout.dims.size();
        reads = {{from.buffer, whole ? indexing.tables : 1},
                 {indexing.indices.buffer, indexing.indices.capacity == each_ * indexing.tables ? indexing.tables : 1},
                 {indexing.token}};
        writes = {{to.buffer, indexing.tables}};
        if (indexing.scatters && indexing.tables == 1) grain = divide_up(units, threads);  // each run reads all indices
    }

    void run(const Frame& frame, std::size_t first, std::size_t last) const override {
        const std::size_t width = indexing_.width;
        const std::size_t row_bytes = width * kernels_->element_bytes;
        const auto for_each_pick = [&, indices = indices_in(frame, indexing_.indices)](std::size_t start,
                                                                                       std::size_t stop, auto visit) {
            for_each_row(start, stop, each_, [&](std::size_t table, std::size_t begin, std::size_t end) {
                for (std::size_t pick = table * each_ + begin; pick < table * each_ + end; ++pick)
                    visit(pick, table * indexing_.length + static_cast<std::size_t>(indices[pick]));
            });
        };
        std::byte* from = frame.buffers[reads[0].buffer] + offset_ * kernels_->element_bytes;
        std::byte* to = frame.buffers[writes[0].buffer];
        if (!indexing_.scatters) {
            return for_each_pick(first, last, [&](std::size_t pick, std::size_t row) {
                std::copy_n(from + row * row_bytes, row_bytes, to + pick * row_bytes);
            });
        }
        std::fill_n(to + first * row_bytes, (last - first) * row_bytes, std::byte{});
        const std::size_t length = indexing_.length;
        for_each_pick(first / length * each_, divide_up(last, length) * each_, [&](std::size_t pick, std::size_t row) {
            if (row >= first && row < last)
                kernels_->accumulate({to + row * row_bytes, 0, 1}, {from + pick * row_bytes, 0, 1}, 1, width);
        });
    }

private:
    const Kernels* kernels_;
    Indexing indexing_;
    std::size_t offset_;
    std::size_t each_;  ///< The picks from one table.
};

}  // namespace

std::unique_ptr<Step> check_step(const View& indices, std::size_t length, BufferId token) {
    return std::make_unique<CheckStep>(indices, length, token);
}

std::unique_ptr<Step> index_step(const Kernels& kernels, const Indexing& indexing, const View& from, const View& to,
                                 std::size_t threads) {
    return std::make_unique<IndexStep>(kernels, indexing, from, to, threads);
}

}  // namespace tenon::backend::cpu
