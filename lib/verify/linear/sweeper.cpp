// Choosing the sweep's instruction set, and cutting its rows into tasks.
#include "verify/linear/sweeper.hpp"

#include <cmath>

#include "backend/cpu/schedule.hpp"

namespace tenon::verify::linear {

// Each is sweep.cpp, compiled for one instruction set.
extern const SweepKernel avx512;
extern const SweepKernel avx2;
extern const SweepKernel neon;
extern const SweepKernel portable;

namespace {

using backend::cpu::divide_up;

const SweepKernel& kernel_for(std::string_view target) {
#if defined(__x86_64__)
    if (target == "avx512") return avx512;
    if (target == "avx2") return avx2;
#elif defined(__aarch64__)
    if (target == "neon") return neon;
#endif
    return portable;
}

}  // namespace

Sweeper::Sweeper(const Sweep& shape, const backend::Options& options)
    : kernel_{&kernel_for(backend::cpu::find_target(options.simd).name)},
      threads_{options.threads == 0 ? backend::cpu::available_cores() : options.threads} {
    for (std::size_t thread = 0; thread < threads_; ++thread)
        workspaces_.push_back(tenon::detail::allocate<std::byte>(kernel_->workspace_bytes(shape)));
    if (threads_ > 1) pool_ = std::make_unique<backend::cpu::Pool>(threads_);
}

void Sweeper::run(const Sweep& sweep) {
    if (sweep.rows == 0) return;
    // Equal tasks of whole vectors, as many as a multiple of the threads.
    const std::size_t unit = divide_up(kernel_->lanes, 2);
    const std::size_t units = divide_up(sweep.rows, unit);
    const std::size_t tasks =
        std::min(units, backend::cpu::round_up(divide_up(sweep.rows, kernel_->most_rows), threads_));
    const auto work = [&](std::size_t task, std::size_t thread) {
        const std::size_t first = units * task / tasks * unit;
        Sweep part = sweep;
        part.rows = std::min(units * (task + 1) / tasks * unit, sweep.rows) - first;
        if (sweep.elements != nullptr) part.elements += first;
        if (sweep.weights != nullptr) part.weights += first * sweep.layers.back().size;
        part.results += 2 * first;
        part.workspace = workspaces_[thread].get();
        if (sweep.stop != nullptr && *sweep.stop) return void(std::fill_n(part.results, 2 * part.rows, -HUGE_VAL));
        kernel_->run(part);
    };
    if (pool_ && tasks > 1) return pool_->run(tasks, work);
    for (std::size_t task = 0; task < tasks; ++task) work(task, 0);
}

void Sweeper::argue(Sweep sweep, const Duals& duals) {
    sweep.workspace = workspaces_[0].get();
    for (std::size_t first = 0, count = 0; first < duals.lanes.size(); first += count) {
        const std::size_t left = duals.lanes.size() - first;
        count = std::min(left, left <= 2 * lanes() ? lanes() : most_lanes());
        kernel_->argue(sweep, {duals.lanes.subspan(first, count), duals.frees, duals.largest});
    }
}

void Sweeper::spread(Sweep sweep, const Tangents& tangents) {
    sweep.workspace = workspaces_[0].get();
    kernel_->spread(sweep, tangents);
}

}  // namespace tenon::verify::linear
