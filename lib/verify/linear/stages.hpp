// Running a graph in stages, between which the caller supplies more of its inputs.
#pragma once

#include "tenon/backend/executable.hpp"

namespace tenon::verify::linear {

/// Inputs 2s and 2s + 1 belong to stage s, and a node to the last stage that it depends on. All values are float32.
/// Each input and output has an address that never changes.
class Stages {
public:
    Stages(const Program& whole, const backend::Options& options);

    float* input(std::size_t i) const { return inputs_[i]; }
    const float* output(std::size_t i) const { return outputs_[i]; }
    /// The stage after which the output is ready.
    std::size_t stage_of(std::size_t output) const { return output_stages_[output]; }

    void run(std::size_t stage) { stages_[stage].executable.run(stages_[stage].inputs, stages_[stage].outputs); }

private:
    struct Stage {
        backend::Executable executable;
        std::vector<const void*> inputs;
        std::vector<void*> outputs;
    };

    std::vector<std::shared_ptr<const void>> memory_;
    std::vector<Stage> stages_;
    std::vector<float*> inputs_;
    std::vector<const float*> outputs_;
    std::vector<std::size_t> output_stages_;
};

}  // namespace tenon::verify::linear
