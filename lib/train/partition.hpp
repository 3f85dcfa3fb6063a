// One rank's part of the graph of a batch, such that all ranks get the bits of the whole graph.
//
// Whatever has a row for each sample is computed for the rank's own samples alone. Where a node mixes samples, either
// its operands are gathered, or, if it is a left fold, the running total is relayed from rank to rank.
#pragma once

#include <optional>

#include "tenon/graph/program.hpp"
#include "tenon/scalar/policy.hpp"

namespace tenon::train {

/// Samples [first, last) of `count`.
struct Share {
    std::size_t first;
    std::size_t last;
    std::size_t count;

    static Share of(std::size_t rank, std::size_t ranks, std::size_t count) {
        return {count * rank / ranks, count * (rank + 1) / ranks, count};
    }
    std::size_t size() const { return last - first; }
};

/// The sum of rows, in the runs of `Order::block`. Each run begins as `start`.
struct Fold {
    std::size_t block;
    double start;
};

struct Partition {
    /// Its inputs are those of the whole graph and then the `extras`. Its outputs are those of the whole graph and
    /// then the operands of the exchanges.
    Program program;

    struct Extra {
        std::size_t source;  ///< An input whose share it is, or an output that the ranks exchange.
        bool exchanged = false;
        std::optional<Fold> fold{};  ///< Without one, the ranks' rows are joined.
        std::size_t pieces = 1;      ///< The outputs from `source` on that hold those rows.
    };
    std::vector<Extra> extras;
};

/// `own` is the same graph for the rank's samples. Nothing, if the two differ in more than their shapes.
std::optional<Partition> partition(const Program& whole, const Program& own, std::size_t ranks, const Share& share,
                                   const Policy& policy);

/// Whether the node only shows its operand in another shape.
bool is_view(const Node& node);

}  // namespace tenon::train
