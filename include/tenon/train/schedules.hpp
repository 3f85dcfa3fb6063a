// Learning-rate schedules.
#pragma once

#include <cstddef>
#include <functional>

namespace tenon::optim {

/// The factor on the optimizer's `lr`, given the number of steps already taken. Those below fail on a bad setting.
using Schedule = std::function<double(std::size_t done)>;

/// Multiplies by `gamma` after each `every` steps.
struct StepDecay {
    std::size_t every = 0;
    double gamma = 0.1;

    double operator()(std::size_t done) const;
};

/// Rises evenly to 1 in `warmup` steps, and then falls along half a cosine. From `steps` on it stays at `floor`.
struct Cosine {
    std::size_t steps = 0;
    std::size_t warmup = 0;
    double floor = 0;

    double operator()(std::size_t done) const;
};

/// Half a cosine from `start` to 1, and another down to `end` at the last step. It is PyTorch's `OneCycleLR` with
/// `max_lr` as the optimizer's `lr` and without `cycle_momentum`.
struct OneCycle {
    std::size_t steps = 0;
    double rise = 0.3;  ///< The share of the steps in which it rises.
    double start = 1.0 / 25;
    double end = start / 1e4;

    double operator()(std::size_t done) const;
};

}  // namespace tenon::optim
