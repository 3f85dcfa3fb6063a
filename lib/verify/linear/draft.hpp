// Layers whose numbers are still values of the graph of bounds.
#pragma once

#include "verify/linear/patterns.hpp"
#include "verify/linear/planes.hpp"

namespace tenon::verify::linear {

struct DraftEdge {
    Edge::Kind kind;
    std::size_t parent;
    Connections connections{};
    Value weights{};
};

/// Until `seal` has run, its planes have not paid for rounding.
struct Draft {
    bound::Bound bound;  ///< Its `error` is what an execution can add to the exact function of the parents.
    std::vector<DraftEdge> edges{};
    Relaxation relaxation{};  ///< Slopes are by edge. It has no planes if the layer is exact.
    Value mass{};             ///< At least the sum of the sizes of the parents' terms in each element.

    std::array<Affine, 2> chosen{};
    Value free{};
    Value size_bound{};

    std::size_t size() const { return bound.lower.dims().size(); }
};

/// Widens each layer's intercepts by the execution's round-off and the sweep's, and picks plain CROWN's planes.
/// Returns the number of roundings in a sweep that can each lose 2^-149 of the largest value to underflow.
double seal(std::vector<Draft>& layers);

}  // namespace tenon::verify::linear
