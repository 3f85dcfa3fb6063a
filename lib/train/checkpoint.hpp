// A run's memory in a safetensors file.
#pragma once

#include "train/stepper.hpp"

namespace tenon::train {

/// The file holds the model's tensors, the optimizer's, the losses so far, and the settings that fix the data order.
class Checkpoints {
public:
    /// Fails at once if the options' checkpoint could not be written.
    Checkpoints(const nn::Problem& problem, const Stepper& stepper, std::size_t samples, const Options& options);

    void save(const Path& path, const std::vector<double>& losses) const;

    /// Sets the stepper's memory, and returns the losses. Fails, naming the difference, if it is of another run.
    std::vector<double> load(const Path& path) const;

private:
    const nn::Problem& problem_;
    const Stepper& stepper_;
    std::map<std::string, std::string> settings_;
};

}  // namespace tenon::train
