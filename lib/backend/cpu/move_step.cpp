// Strided copies and additions, as loops around one kernel.
#include "backend/cpu/axes.hpp"
#include "backend/cpu/steps.hpp"

namespace tenon::backend::cpu {
namespace {

/// The part of the result that receives one transfer after another should stay in the first-level cache.
constexpr std::size_t piece_budget = std::size_t{16} << 10;

/// A result of this size is unlikely to be in any cache.
constexpr std::size_t uncached_bytes = std::size_t{4} << 20;

struct Loop {
    std::size_t length = 1;
    std::size_t from_stride = 1;
    std::size_t to_stride = 1;
    bool counts_units = false;  ///< Then `length` is that of one unit.
};

/// One transfer. The last two loops are the kernel's.
class Move {
public:
    Move(const Kernels& kernels, const Transfer& transfer, std::optional<std::size_t> unit_axis)
        : kernel_{transfer.adds ? kernels.accumulate : kernels.copy},
          bytes_{kernels.element_bytes},
          source_{transfer.from.buffer},
          from_offset_{transfer.from.layout.offset},
          to_offset_{transfer.to.offset} {
        for (const std::size_t axis : order_of(transfer.to)) {
            if (transfer.to.dims[axis] == 1) continue;
            const Loop loop{axis == unit_axis ? 1 : transfer.to.dims[axis], transfer.from.layout.strides[axis],
                            transfer.to.strides[axis], axis == unit_axis};
            if (loop.counts_units) unit_ = loop;
            if (Loop* outer = loops_.empty() ? nullptr : &loops_.back();
                outer != nullptr && outer->from_stride == loop.from_stride * loop.length &&
                outer->to_stride == loop.to_stride * loop.length) {
                *outer = {outer->length * loop.length, loop.from_stride, loop.to_stride, outer->counts_units};
            } else {
                loops_.push_back(loop);
            }
        }
        while (loops_.size() < 2) loops_.emplace(loops_.begin());
        // The kernel transposes what lies along memory on one side only.
        const auto along = std::ranges::find(loops_.rbegin(), loops_.rend(), 1, &Loop::from_stride);
        if (along != loops_.rend() && along != loops_.rbegin() && along->length > 1)
            std::iter_swap(along, loops_.rbegin() + 1);
    }

    void run(const Frame& frame, std::byte* to, std::size_t first, std::size_t units) const {
        run(0, to + (to_offset_ + first * unit_.to_stride) * bytes_,
            frame.buffers[source_] + (from_offset_ + first * unit_.from_stride) * bytes_, units);
    }

private:
    void run(std::size_t depth, std::byte* to, std::byte* from, std::size_t units) const {
        const auto length = [&](const Loop& loop) { return loop.length * (loop.counts_units ? units : 1); };
        const Loop& loop = loops_[depth];
        if (depth + 2 == loops_.size()) {
            const Loop& inner = loops_.back();
            kernel_({to, loop.to_stride, inner.to_stride}, {from, loop.from_stride, inner.from_stride}, length(loop),
                    length(inner));
            return;
        }
        for (std::size_t i = 0; i < length(loop); ++i)
            run(depth + 1, to + i * loop.to_stride * bytes_, from + i * loop.from_stride * bytes_, units);
    }

    MoveKernel kernel_;
    std::size_t bytes_;
    BufferId source_;
    std::size_t from_offset_;
    std::size_t to_offset_;
    Loop unit_;
    std::vector<Loop> loops_;
};

/// Its units are the entries of the result's outermost axis, if every transfer spans that.
class MoveStep : public Step {
public:
    MoveStep(const Kernels& kernels, std::span<const Transfer> transfers, const View& to) {
        std::optional<std::size_t> unit_axis;
        for (std::size_t axis = 0; axis < transfers[0].to.dims.rank; ++axis) {
            const std::size_t length = transfers[0].to.dims[axis];
            const auto spans = [&](const Transfer& transfer) {
                return transfer.to.dims[axis] == length && length * transfer.to.strides[axis] == to.capacity;
            };
            if (length == 1 || !std::ranges::all_of(transfers, spans)) continue;
            unit_axis = axis;
            units = length;
        }
        const std::size_t unit_bytes = to.capacity / units * kernels.element_bytes;
        piece_ = transfers.size() == 1 ? units : std::max<std::size_t>(piece_budget / unit_bytes, 1);
        if (units >= 16 * kernels.lanes) grain = kernels.lanes;
        writes = {{to.buffer, units}};
        for (const Transfer& transfer : transfers) {
            moves_.emplace_back(kernels, transfer, unit_axis);
            const Layout& from = transfer.from.layout;
            reads.push_back(transfer.from.with({{units}, {from.strides[unit_axis.value_or(0)]}}).use(1));
            cycles += from.dims.size() / 3;
        }
        // A transposition scatters its stores, so each would wait for a line from memory. In order they come faster.
        const bool transposes = order_of(transfers[0].from.layout) != order_of(transfers[0].to);
        if (transposes && units * unit_bytes > uncached_bytes && unit_bytes >= 4096 && unit_bytes <= 8 * piece_budget) {
            piece_ = 1;
            fetched_bytes_ = unit_bytes;
        }
    }

    void run(const Frame& frame, std::size_t first, std::size_t last) const override {
        for (; first < last; first += piece_) {
            const std::byte* to = frame.buffers[writes[0].buffer] + first * fetched_bytes_;
            for (std::size_t at = 0; at < fetched_bytes_; at += line_bytes) __builtin_prefetch(to + at, 1, 2);
            for (const Move& move : moves_)
                move.run(frame, frame.buffers[writes[0].buffer], first, std::min(piece_, last - first));
        }
    }

private:
    std::vector<Move> moves_;
    std::size_t piece_;
    std::size_t fetched_bytes_ = 0;  ///< Of a unit, before it is written.
};

}  // namespace

std::unique_ptr<Step> move_step(const Kernels& kernels, std::span<const Transfer> transfers, const View& to) {
    return std::make_unique<MoveStep>(kernels, transfers, to);
}

}  // namespace tenon::backend::cpu
