// The graphs of a batch, from that of one sample. The last output of each is the sum of the samples' losses.
#pragma once

#include "tenon/nn/objective.hpp"
#include "tenon/train/options.hpp"
#include "tenon/train/rule.hpp"

namespace tenon::train {

/// Takes the state and the fields, in evaluation mode.
Program loss_graph(const nn::Problem& problem, std::size_t size);

/// Takes the state, the fields, a key for each sample, the steps done, the moments and the coefficients. It returns
/// the next state and moments. For a search, it returns each parameter's gradient in place of its next value.
Program step_graph(const nn::Problem& problem, std::size_t size, const optim::Rule& optimizer, const Options& options);

}  // namespace tenon::train
