// The pool of compiled copies behind a shared plan.
#include "tenon/backend/shared_plan.hpp"

#include <list>
#include <mutex>

namespace tenon::backend {

struct SharedPlan::State {
    std::mutex mutex;
    std::list<Executable> idle;  // splicing moves one in and out without allocating
};

SharedPlan::SharedPlan() : state_{std::make_shared<State>()} {}

void SharedPlan::run(const std::function<Program()>& make, std::span<const void* const> inputs,
                     std::span<void* const> outputs) const {
    std::list<Executable> mine;
    if (const std::lock_guard lock{state_->mutex}; !state_->idle.empty())
        mine.splice(mine.end(), state_->idle, state_->idle.begin());
    if (mine.empty()) mine.emplace_back(make());
    mine.front().run(inputs, outputs);
    const std::lock_guard lock{state_->mutex};
    state_->idle.splice(state_->idle.begin(), mine);
}

}  // namespace tenon::backend
