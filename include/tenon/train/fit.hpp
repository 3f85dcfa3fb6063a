// The untyped training loop.
#pragma once

#include "tenon/data/dataset.hpp"
#include "tenon/nn/objective.hpp"
#include "tenon/train/options.hpp"
#include "tenon/train/rule.hpp"

namespace tenon::train {

/// Replaces the problem's state with the trained one. Fails, naming the step and the node, if the loss or a parameter
/// stops being finite.
Report fit(nn::Problem& problem, const std::vector<data::Column>& columns, const optim::Rule& optimizer,
           const Options& options);

}  // namespace tenon::train
