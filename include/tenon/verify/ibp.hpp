// Interval bound propagation.
//
// A bound holds for the exact real graph, and for every binary32 execution that rounds to nearest: in any order of
// summation, fused or not, with subnormals flushed or not. Overflow that cannot be ruled out is an `Error`.
#pragma once

#include "tenon/backend/executable.hpp"
#include "tenon/ir/graph.hpp"
#include "tenon/verify/box.hpp"

namespace tenon::verify {

/// The interval bounds of an untyped graph with one input and one output, compiled once for many regions.
class IntervalPlan {
public:
    struct Options {
        std::size_t regions = 0;       ///< If not 0, every argument and result has a leading axis of this length.
        std::size_t combinations = 0;  ///< If not 0, the number of linear combinations of the outputs to bound.
        backend::Options backend{};
    };

    IntervalPlan(const Program& program, const Options& options);

    /// The bounds of the outputs, or of `weights` [combinations, outputs] times the flattened outputs.
    Ends operator()(const Ends& region, const Array& weights = {});

private:
    Program program_;
    Dims leading_;
    std::size_t combinations_;
    std::vector<NodeId> guarded_;
    backend::Executable executable_;
};

/// Bounds on each output over `region`.
template <Float32Tensor Out, Float32Tensor In>
Box<Out> ibp(const Graph<Out(In)>& graph, const Box<In>& region) {
    return IntervalPlan{graph.program(), {}}(Ends::of(region)).template as<Out>();
}

/// Bounds on `weights` times the flattened outputs, such as the margins between classes. The product is exact, and
/// is folded into a last affine layer.
template <Float32Tensor Out, Float32Tensor In, std::size_t Count>
    requires(Count > 0)
Box<Tensor<float, Count>> ibp(const Graph<Out(In)>& graph, const Box<In>& region,
                              const Tensor<float, Count, Out::size()>& weights) {
    return IntervalPlan{graph.program(), {.combinations = Count}}(Ends::of(region), weights.array())
        .template as<Tensor<float, Count>>();
}

}  // namespace tenon::verify
