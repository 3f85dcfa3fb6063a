// A graph's layers, with the compiled graph of bounds that fills in their numbers.
#pragma once

#include <deque>

#include "verify/linear/lowering.hpp"
#include "verify/linear/stages.hpp"

namespace tenon::verify::linear {

/// A node whose interval sweeps may narrow, between two stages; or last of all, the node that is bounded.
struct Checkpoint {
    NodeId node;
    Survey::Need need;
    std::size_t layer = 0;
    const float* lower = nullptr;
    const float* upper = nullptr;
};

struct Check {
    NodeId node;
    const float* value;
};

/// Checkpoint s follows stage s, and its narrowed ends are the inputs of stage s + 1.
struct Relaxed {
    std::vector<Layer> layers;
    std::vector<Checkpoint> checkpoints;
    std::vector<std::vector<Check>> checks;  ///< By stage: sizes that must be finite.
    Sweep shape{};
    double operations = 0;  ///< See `seal`.
    bool varies = false;    ///< Whether the bounded node has a layer.
    std::optional<Stages> stages;
    std::vector<Connections> connections;
    std::deque<Halves> halves;

    Relaxed(const Program& program, NodeId target, bool ball, std::size_t iterations, const backend::Options& options,
            const Extras& extras = {});
};

}  // namespace tenon::verify::linear
