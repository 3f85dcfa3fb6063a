// A team of threads that shares out the tasks of one step after another.
#pragma once

#include <atomic>
#include <concepts>
#include <cstdint>
#include <thread>
#include <vector>

namespace tenon::backend::cpu {

/// The cores that this process may run on.
std::size_t available_cores();

/// Each thread starts on its own run of tasks, so that it meets the same data at every call, and then helps the
/// others. A call ends when its tasks are done: it never waits for a thread that has none.
class Pool {
public:
    /// The caller is one of the `threads`.
    explicit Pool(std::size_t threads);
    ~Pool();
    Pool(const Pool&) = delete;
    Pool& operator=(const Pool&) = delete;

    std::size_t size() const { return queues_.size(); }

    /// Calls `job(task, thread)` once for each task, and allocates nothing. The job must not throw.
    template <std::invocable<std::size_t, std::size_t> Job>
    void run(std::size_t tasks, const Job& job) {
        job_ = &job;
        call_ = [](const void* erased, std::size_t task, std::size_t thread) {
            (*static_cast<const Job*>(erased))(task, thread);
        };
        dispatch(tasks);
    }

private:
    /// The unclaimed tasks of one thread: the first in the low half, and the end in the high half.
    struct alignas(64) Queue {
        std::atomic<std::uint64_t> range{0};
    };

    void dispatch(std::size_t tasks);
    void drain(std::size_t thread);
    void serve(std::size_t thread);
    void stop();

    std::vector<Queue> queues_;
    alignas(64) std::atomic<std::uint32_t> round_{0};
    std::atomic<bool> stopping_{false};
    const void* job_ = nullptr;
    void (*call_)(const void*, std::size_t, std::size_t) = nullptr;
    alignas(64) std::atomic<std::size_t> unfinished_{0};
    std::vector<std::jthread> workers_;
};

}  // namespace tenon::backend::cpu
