// Finding where a run stopped being finite.
#pragma once

#include "train/stepper.hpp"

namespace tenon::train {

/// Steps overwrite what they read. So it keeps a recent copy of the memory, and replays from there after a failure.
class Watch {
public:
    /// The steps between copies.
    static constexpr std::size_t period = 256;

    Watch(const std::vector<nn::Slot>& slots, Stepper& stepper, std::size_t done);

    /// Takes a new copy after `done` steps. It calls `explain` instead if a parameter is not finite.
    void mark(std::size_t done);

    /// Fails, naming the first of `done` steps that went wrong and the node.
    [[noreturn]] void explain(std::size_t done);

private:
    /// The first parameter that is not finite, or null.
    const nn::Slot* spoilt() const;

    const std::vector<nn::Slot>& slots_;
    Stepper& stepper_;
    std::vector<Array> copy_;
    std::size_t copied_;
};

}  // namespace tenon::train
