// The pool of compiled copies behind a shared plan.
#include "tenon/backend/shared_plan.hpp"

#include <atomic>
#include <list>
#include <mutex>
#include <optional>

namespace tenon::backend {

struct SharedPlan::State {
    std::atomic<bool> busy{false};  // guards `first`, for less than a mutex costs
    std::optional<Executable> first;

    std::mutex mutex;
    std::list<Executable> idle;  // splicing moves one in and out without allocating
};

SharedPlan::SharedPlan() : state_{std::make_shared<State>()} {}

void SharedPlan::run(const std::function<Program()>& make, std::span<const void* const> inputs,
                     std::span<void* const> outputs) const {
    if (!state_->busy.exchange(true, std::memory_order_acquire)) {
        const auto release = [](State* state) { state->busy.store(false, std::memory_order_release); };
        const std::unique_ptr<State, decltype(release)> held{state_.get()};
        if (!held->first) held->first.emplace(make());
        return held->first->run(inputs, outputs);
    }
    std::list<Executable> mine;
    if (const std::lock_guard lock{state_->mutex}; !state_->idle.empty())
        mine.splice(mine.end(), state_->idle, state_->idle.begin());
    if (mine.empty()) mine.emplace_back(make());
    mine.front().run(inputs, outputs);
    const std::lock_guard lock{state_->mutex};
    state_->idle.splice(state_->idle.begin(), mine);
}

}  // namespace tenon::backend
