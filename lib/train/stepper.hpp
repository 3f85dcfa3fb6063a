// One training step after another, in place.
#pragma once

#include <map>

#include "data/batches.hpp"
#include "tenon/nn/objective.hpp"
#include "tenon/train/rule.hpp"
#include "train/engine.hpp"

namespace tenon::train {

/// A step is a function of its number and of `memory()`. On a Plan it allocates nothing.
class Stepper {
public:
    Stepper(const nn::Problem& problem, const std::vector<data::Column>& columns, const optim::Rule& optimizer,
            const Options& options);

    /// The model's state, and then the optimizer's. The caller may overwrite it between steps.
    const std::vector<Array>& memory() const { return memory_; }
    /// Those of the optimizer's part.
    const std::vector<std::string>& names() const { return names_; }

    /// Takes the step that follows `done` others, and returns the mean loss of its batch.
    double step(std::size_t done);

    /// Takes it slowly, and returns `Engine::culprit`.
    std::string culprit(std::size_t done);

    std::string summary() const { return engines_.rbegin()->second.summary(); }

private:
    void keep(const Type& type);
    void draw(std::size_t done);
    /// Runs the graph on the batch last drawn, and returns its mean loss.
    double run();
    double search(double factor);

    const optim::Rule& optimizer_;
    const Options& options_;
    data::Batches batches_;
    std::size_t size_ = 0;  // of the batch last drawn

    std::vector<Array> memory_;
    std::vector<std::string> names_;
    std::vector<int> keys_;
    bool noisy_ = false;
    std::vector<double> exact_coefficients_;
    Array coefficients_;
    Array done_;
    Array total_;

    std::vector<const void*> inputs_;
    std::span<const void*> fields_;
    std::vector<void*> outputs_;
    std::vector<backend::Update> updates_;
    std::map<std::size_t, Engine> engines_;  // by batch size
    std::optional<std::string> culprit_;

    optim::Search search_;
    std::vector<Array> parameters_;
    std::vector<Array> gradients_;
    std::vector<double> point_;
};

}  // namespace tenon::train
