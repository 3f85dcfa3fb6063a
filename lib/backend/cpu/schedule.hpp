// What the planner produces: buffers, and the steps that fill them.
#pragma once

#include <memory>
#include <vector>

#include "backend/cpu/kernels.hpp"
#include "tenon/shape/layout.hpp"

namespace tenon::backend::cpu {

using BufferId = std::size_t;

/// Elements of a buffer.
struct View {
    BufferId buffer = 0;
    Layout layout;
};

/// The memory that a task sees.
struct Frame {
    std::byte* const* buffers;  ///< By `BufferId`.
    std::byte* scratch;         ///< This thread's own.
};

/// Work whose tasks can run in any order on any threads, and give the same bits.
class Step {
public:
    virtual ~Step() = default;

    /// It may throw only if the step has one task.
    virtual void run(const Frame& frame, std::size_t task) const = 0;

    /// Whether the step still works if the two buffers have one address.
    virtual bool can_overwrite(BufferId /*read*/, BufferId /*written*/) const { return false; }

    std::size_t tasks = 1;
    std::size_t cycles = 0;  ///< A rough cost, which decides whether threads are worth waking.
    std::size_t scratch_bytes = 0;
    std::vector<BufferId> reads;
    std::vector<BufferId> writes;
};

/// The cost from which a step is shared among threads.
inline constexpr std::size_t parallel_cycles = 10'000;

struct Buffer {
    std::size_t bytes = 0;
    std::shared_ptr<void> constant{};  ///< Set if the contents are known when compiling.
};

struct Schedule {
    std::vector<Buffer> buffers;
    std::vector<std::unique_ptr<Step>> steps;
    std::vector<BufferId> inputs;
    std::vector<BufferId> outputs;  ///< Each is written by steps, whole and row-major, and is no other output.
};

constexpr std::size_t divide_up(std::size_t a, std::size_t b) { return (a + b - 1) / b; }
constexpr std::size_t round_up(std::size_t a, std::size_t b) { return divide_up(a, b) * b; }

/// Scratch areas and buffers start on cache lines.
inline constexpr std::size_t line_bytes = 64;

}  // namespace tenon::backend::cpu
