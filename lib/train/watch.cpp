// Replaying to the step that failed.
#include "train/watch.hpp"

#include <fmt/core.h>

#include "train/memory.hpp"

namespace tenon::train {

Watch::Watch(const std::vector<nn::Slot>& slots, Stepper& stepper, std::size_t done)
    : slots_{slots}, stepper_{stepper}, copied_{done} {
    if (const nn::Slot* slot = spoilt()) fail(fmt::format("'{}' is not finite before step {}", slot->name, done + 1));
    for (const Array& array : stepper.memory()) copy_.push_back(zeros(array.type()));
    overwrite(stepper.memory(), copy_);
}

const nn::Slot* Watch::spoilt() const {
    for (std::size_t i = 0; i < slots_.size(); ++i) {
        if (slots_[i].role == nn::Role::parameter && !is_finite(stepper_.memory()[i])) return &slots_[i];
    }
    return nullptr;
}

void Watch::mark(std::size_t done) {
    if (spoilt() != nullptr) explain(done);
    overwrite(stepper_.memory(), copy_);
    copied_ = done;
}

void Watch::explain(std::size_t done) {
    overwrite(copy_, stepper_.memory());
    for (std::size_t step = copied_; step < done; ++step) {
        overwrite(stepper_.memory(), copy_);
        const double loss = stepper_.step(step);
        const nn::Slot* slot = spoilt();
        if (std::isfinite(loss) && slot == nullptr) continue;
        const std::string what = std::isfinite(loss) ? fmt::format("'{}' is not finite after", slot->name)
                                                     : fmt::format("the loss is {} at", spelled(loss));
        overwrite(copy_, stepper_.memory());
        const std::string culprit = stepper_.culprit(step);
        fail(fmt::format("{} step {}: {}", what, step + 1,
                         culprit.empty() ? "the optimizer's move overflowed" : culprit));
    }
    fail(fmt::format("the run is not finite after step {}, but a replay is; the schedule must depend on the step alone",
                     done));
}

}  // namespace tenon::train
