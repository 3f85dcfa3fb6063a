// The untyped training loop.
#pragma once

#include "tenon/backend/executable.hpp"
#include "tenon/data/dataset.hpp"
#include "tenon/train/optimizers.hpp"

namespace tenon::train {

/// One run.
struct Options {
    std::size_t steps = 0;              ///< Optimizer updates, not epochs.
    std::size_t samples_per_step = 32;  ///< Their gradients are averaged. The last batch of an epoch may be short.
    bool shuffle = true;                ///< Whether each epoch has an order of its own.
    std::uint64_t seed = 0;             ///< Of that order.
    bool progress = true;               ///< Whether to draw a bar, if standard error is a terminal.
    backend::Options backend{};
};

/// What a run reports beside the model.
struct Report {
    double loss_before = 0;  ///< The mean over the whole dataset.
    double loss_after = 0;
    std::string backend;  ///< The summary of the Plan of a step.
};

/// Trains `state` in place. `loss` takes the state and then the fields of one sample, and returns one number.
/// Fails, naming the step, if the loss stops being finite.
Report fit(const Program& loss, std::vector<Array>& state, const std::vector<data::Column>& columns,
           const optim::Rule& optimizer, const Options& options);

}  // namespace tenon::train
