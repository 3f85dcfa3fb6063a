// The range of a graph's outputs, to a tolerance.
#pragma once

#include "tenon/verify/prove.hpp"

namespace tenon::verify {

template <class B = Ends>
struct Range {
    B bounds;              ///< Proved. They hold even if they are not tight.
    B attained;            ///< Outputs that Tenon's Plan gives at points of the region.
    bool tight = false;    ///< Whether each bound is within the tolerance of its attained value.
    std::string reason{};  ///< If not, why.
};

/// Fails if no finite bounds can be proved in the time.
Range<> range(const Program& program, const Ends& region, double tolerance, const ProveOptions& options = {});

template <Float32Tensor Out, Float32Tensor In>
Range<Box<Out>> range(const Graph<Out(In)>& graph, const Box<In>& region, double tolerance,
                      const ProveOptions& options = {}) {
    const Range<> found = range(graph.program(), Ends::of(region), tolerance, options);
    return {found.bounds.as<Out>(), found.attained.as<Out>(), found.tight, found.reason};
}

}  // namespace tenon::verify
