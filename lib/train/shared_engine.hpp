// The graph of a batch, run by several ranks: phases of this rank's part, with exchanges between them.
#pragma once

#include "train/engine.hpp"
#include "train/exchange.hpp"

namespace tenon::train {

class SharedEngine {
public:
    /// Null if the batch has fewer than two samples a rank, or its graph cannot be cut by samples. All ranks call it.
    static std::unique_ptr<SharedEngine> make(const Program& whole, const Engine::Batch& batch, const Options& options,
                                              std::span<const backend::Update> updates);

    SharedEngine(const Partition& part, backend::Team& team, const Share& share, const Options& options,
                 std::span<const backend::Update> updates);

    /// It takes and gives the values of the whole batch.
    void run(std::span<const void* const> inputs, std::span<void* const> outputs);
    std::string summary() const;

private:
    struct Phase {
        Exchange exchange;  ///< After it.
        std::vector<NodeId> results{};
        std::vector<void*> outputs{};
        std::size_t inputs = 0;  ///< How many of `addresses_` it takes.
        std::optional<Engine> engine{};
    };
    struct Offset {
        std::size_t place;
        std::size_t source;
        std::size_t bytes;
    };

    /// Records phase `level`, and has earlier phases keep what it needs of theirs.
    Program cut(const Program& program, std::size_t level);

    std::size_t ranks_;
    std::vector<Phase> phases_;
    std::vector<const void*> addresses_;  // of the partition's inputs, and then of the values that are kept
    std::vector<Offset> offsets_;

    std::vector<std::size_t> levels_;  // for each node, the exchanges that come before it
    std::vector<bool> own_;            // whether it is computed from this rank's samples
    std::vector<NodeId> bound_;        // the node at each of `addresses_`
    std::vector<Array> kept_;
};

}  // namespace tenon::train
