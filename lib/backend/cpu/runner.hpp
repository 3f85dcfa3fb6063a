// A graph's schedule, with the memory and the threads that run it.
#pragma once

#include "backend/cpu/pool.hpp"
#include "backend/cpu/schedule.hpp"
#include "tenon/backend/executable.hpp"

namespace tenon::backend::cpu {

/// What an `Executable` is on the CPU. The caller checks the arguments, and sets the standard arithmetic.
class Runner {
public:
    /// Runners that never run at once may share a `pool`, which then sets the number of threads.
    Runner(const Program& program, const Options& options, std::span<const Update> updates,
           std::shared_ptr<Pool> pool = {});

    void run(std::span<const void* const> inputs, std::span<void* const> outputs);

    const Target& target() const { return *target_; }
    std::size_t threads() const { return pool_ ? pool_->size() : 1; }
    const Schedule& schedule() const { return schedule_; }
    const std::shared_ptr<Pool>& pool() const { return pool_; }
    /// Of its arena and scratch space.
    std::size_t bytes() const { return bytes_; }

private:
    void place_buffers();
    Frame frame(std::size_t thread) const { return {addresses_.data(), memory_.get() + thread * scratch_bytes_}; }

    const Target* target_;
    Schedule schedule_;
    std::shared_ptr<Pool> pool_;

    std::shared_ptr<std::byte> memory_;  ///< Each thread's scratch space, and then the arena.
    std::size_t bytes_ = 0;
    std::size_t scratch_bytes_ = 0;
    std::vector<std::byte*> addresses_;
};

}  // namespace tenon::backend::cpu
