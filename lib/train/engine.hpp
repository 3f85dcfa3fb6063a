// Running a graph under a run's choices of execution and arithmetic.
#pragma once

#include "backend/team.hpp"
#include "tenon/train/options.hpp"

namespace tenon::train {

/// What the options come to: software arithmetic runs node by node.
Execution execution_of(const Options& options);

/// A loss that is not finite, in words that do not depend on the processor.
inline std::string_view spelled(double loss) { return loss > 0 ? "inf" : loss < 0 ? "-inf" : "NaN"; }

class SharedEngine;

class Engine {
public:
    /// What ranks need to share the graph of a batch.
    struct Batch {
        backend::Team* team;
        std::size_t size;
        std::function<Program(std::size_t size)> graph_for;
    };

    Engine(Program program, const Options& options, std::span<const backend::Update> updates = {},
           const std::optional<Batch>& batch = {});

    /// As `Executable::run`. Node by node, it allocates.
    void run(std::span<const void* const> inputs, std::span<void* const> outputs) {
        plan_ ? plan_->run(inputs, outputs) : run_otherwise(inputs, outputs);
    }

    /// Names the first node that passes an infinity or a NaN on to an output. Empty if the outputs are finite.
    std::string culprit(std::span<const void* const> inputs) const;

    std::string summary() const;

private:
    /// The value of every node.
    std::vector<Array> values(std::span<const void* const> inputs, Arithmetic arithmetic) const;
    void run_otherwise(std::span<const void* const> inputs, std::span<void* const> outputs) const;

    Program program_;
    backend::Profile profile_;
    Arithmetic arithmetic_;
    std::optional<backend::Executable> plan_;
    std::shared_ptr<SharedEngine> shared_;
};

}  // namespace tenon::train
