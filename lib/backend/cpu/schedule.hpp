// What the planner produces: buffers, and the steps that fill them.
#pragma once

#include <memory>
#include <vector>

#include "backend/cpu/kernels.hpp"
#include "tenon/shape/layout.hpp"

namespace tenon::backend::cpu {

using BufferId = std::size_t;

/// How a step uses a buffer. If both its units and the buffer are cut into a number of equal parts that divides
/// `parts`, then each part of the units keeps to the same part of the buffer.
struct Use {
    BufferId buffer = 0;
    std::size_t parts = 1;
};

/// Elements of a buffer.
struct View {
    BufferId buffer = 0;
    std::size_t capacity = 0;  ///< The elements of the whole buffer.
    Layout layout;

    View with(const Layout& other) const { return {buffer, capacity, other}; }

    /// Its use by a step whose units go through the first `axes` in row-major order.
    Use use(std::size_t axes) const {
        Use result{buffer};
        for (std::size_t axis = 0; axis < axes; ++axis) {
            if (layout.dims[axis] == 1) continue;
            if (result.parts * layout.dims[axis] * layout.strides[axis] != capacity) break;
            result.parts *= layout.dims[axis];
        }
        return result;
    }
};

/// The memory that a thread sees.
struct Frame {
    std::byte* const* buffers;  ///< By `BufferId`.
    std::byte* scratch;         ///< This thread's own.
};

/// Work in units that can run in any grouping on any threads, and give the same bits.
class Step {
public:
    virtual ~Step() = default;

    /// Runs units [first, last). It may throw only if the step has one unit. With no more units than threads, it may
    /// wait for earlier ones, since a `Pool` begins those first.
    virtual void run(const Frame& frame, std::size_t first, std::size_t last) const = 0;

    /// Whether the step still works if the two buffers have one address.
    virtual bool can_overwrite(BufferId /*read*/, BufferId /*written*/) const { return false; }

    std::size_t units = 1;
    std::size_t grain = 1;   ///< Threads are best given multiples of this many units.
    std::size_t cycles = 0;  ///< A rough cost, which decides whether threads are worth waking.
    bool shared = false;     ///< Whether each unit is a task for the threads.
    std::size_t scratch_bytes = 0;
    std::vector<Use> reads;
    std::vector<Use> writes;
};

using Steps = std::vector<std::unique_ptr<Step>>;

/// The cost from which a step is shared among threads. Only tests change it, so that small graphs are shared too.
extern std::size_t parallel_cycles;

struct Buffer {
    std::size_t bytes = 0;
    std::shared_ptr<void> constant{};  ///< Set if the contents are known when compiling.
};

/// One step writes each buffer that is neither an input nor a constant.
struct Schedule {
    std::vector<Buffer> buffers;
    Steps steps;
    std::vector<BufferId> inputs;
    std::vector<BufferId> outputs;  ///< Each is written by a step, whole and row-major, and is no other output.
};

constexpr std::size_t divide_up(std::size_t a, std::size_t b) { return (a + b - 1) / b; }
constexpr std::size_t round_up(std::size_t a, std::size_t b) { return divide_up(a, b) * b; }

/// Calls `visit(row, begin, end)` for each row of `length` units that [first, last) meets, with its share of that row.
inline void for_each_row(std::size_t first, std::size_t last, std::size_t length, auto visit) {
    for (std::size_t row = first < length ? 0 : first / length; row * length < last; ++row) {
        const std::size_t start = row * length;
        visit(row, std::max(first, start) - start, std::min(last - start, length));
    }
}

/// Scratch areas and buffers start on cache lines.
inline constexpr std::size_t line_bytes = 64;

}  // namespace tenon::backend::cpu
