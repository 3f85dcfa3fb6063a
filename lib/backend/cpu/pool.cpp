// Claiming tasks, and waiting for more.
#include "backend/cpu/pool.hpp"

#include <hwy/cache_control.h>
#include <sched.h>

#include <algorithm>

#include "tenon/scalar/environment.hpp"

namespace tenon::backend::cpu {
namespace {

/// Spins for about a hundred microseconds, which bridges the gaps between steps. Returns whether `ready` came true.
bool spin_until(const auto& ready) {
    for (int i = 1; i <= 4096; ++i) {
        if (ready()) return true;
        i % 256 == 0 ? std::this_thread::yield() : hwy::Pause();
    }
    return false;
}

}  // namespace

std::size_t available_cores() {
#if defined(__linux__)
    if (cpu_set_t cores; sched_getaffinity(0, sizeof cores, &cores) == 0)
        return static_cast<std::size_t>(CPU_COUNT(&cores));
#endif
    return std::max(1U, std::thread::hardware_concurrency());
}

Pool::Pool(std::size_t threads) : queues_(threads) {
    try {
        for (std::size_t thread = 1; thread < threads; ++thread)
            workers_.emplace_back([this, thread] { serve(thread); });
    } catch (...) {
        stop();
        throw;
    }
}

Pool::~Pool() { stop(); }

void Pool::stop() {
    stopping_ = true;
    ++round_;
    round_.notify_all();
}

void Pool::dispatch(std::size_t tasks) {
    unfinished_.store(tasks, std::memory_order_relaxed);
    for (std::size_t thread = 0; thread < size(); ++thread) {
        const std::uint64_t first = tasks * thread / size();
        const std::uint64_t end = tasks * (thread + 1) / size();
        queues_[thread].range.store(end << 32 | first, std::memory_order_release);
    }
    ++round_;
    round_.notify_all();
    drain(0);
    while (!spin_until([&] { return unfinished_.load(std::memory_order_acquire) == 0; })) {
    }
}

void Pool::drain(std::size_t thread) {
    std::size_t done = 0;
    for (std::size_t turn = 0; turn < size(); ++turn) {
        std::atomic<std::uint64_t>& queue = queues_[(thread + turn) % size()].range;
        for (std::uint64_t range = queue.load(std::memory_order_relaxed); (range & 0xffffffff) < range >> 32;) {
            // The owner takes from the front and helpers from the back. The job is read only after a claim,
            // and it cannot change until that task is counted.
            const std::uint64_t rest = turn == 0 ? range + 1 : range - (std::uint64_t{1} << 32);
            if (!queue.compare_exchange_weak(range, rest, std::memory_order_acquire, std::memory_order_relaxed))
                continue;
            call_(job_, turn == 0 ? range & 0xffffffff : rest >> 32, thread);
            range = rest;
            ++done;
        }
    }
    if (done > 0) unfinished_.fetch_sub(done, std::memory_order_release);
}

void Pool::serve(std::size_t thread) {
    const StandardArithmetic standard;
    for (std::uint32_t seen = 0; !stopping_;) {
        drain(thread);
        if (!spin_until([&] { return round_.load(std::memory_order_relaxed) != seen; })) round_.wait(seen);
        seen = round_;
    }
}

}  // namespace tenon::backend::cpu
