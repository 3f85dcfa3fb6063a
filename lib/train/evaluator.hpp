// The mean loss over a dataset.
#pragma once

#include <map>

#include "data/batches.hpp"
#include "tenon/nn/objective.hpp"
#include "train/engine.hpp"

namespace tenon::train {

/// Compiled once for any number of states.
class Evaluator {
public:
    Evaluator(const nn::Problem& problem, const std::vector<data::Column>& columns, const Options& options,
              backend::Team& team);

    /// Fails if the loss is not finite. The message says `when`, such as "after step 9".
    double operator()(std::span<const Array> state, std::string_view when);

private:
    data::Batches batches_;
    std::size_t fields_;
    Array total_;
    std::map<std::size_t, Engine> engines_;  // by batch size
};

}  // namespace tenon::train
