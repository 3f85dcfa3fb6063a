// Running a graph under a run's choices of execution and arithmetic.
#pragma once

#include "tenon/train/options.hpp"

namespace tenon::train {

/// What the options come to: software arithmetic runs node by node.
Execution execution_of(const Options& options);

/// A loss that is not finite, in words that do not depend on the processor.
inline std::string_view spelled(double loss) { return loss > 0 ? "inf" : loss < 0 ? "-inf" : "NaN"; }

class Engine {
public:
    Engine(Program program, const Options& options, std::span<const backend::Update> updates = {});

    /// As `Executable::run`. Node by node, it allocates.
    void run(std::span<const void* const> inputs, std::span<void* const> outputs) {
        plan_ ? plan_->run(inputs, outputs) : interpret(inputs, outputs);
    }

    /// Names the first node that passes an infinity or a NaN on to an output. Empty if the outputs are finite.
    std::string culprit(std::span<const void* const> inputs) const;

    std::string summary() const;

private:
    /// The value of every node.
    std::vector<Array> values(std::span<const void* const> inputs, Arithmetic arithmetic) const;
    void interpret(std::span<const void* const> inputs, std::span<void* const> outputs) const;

    Program program_;
    backend::Profile profile_;
    Arithmetic arithmetic_;
    std::optional<backend::Executable> plan_;
};

}  // namespace tenon::train
