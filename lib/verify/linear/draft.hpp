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
    bound::Bound operand{};  ///< The parent's interval, if the edge has slopes.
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

    Value gap{};
    Value width{};
    Value pivot{};
    std::vector<Draft> halves{};  ///< None, or the same layer with its parent on either side of `pivot`.

    std::size_t size() const { return bound.lower.dims().size(); }
};

/// Widens each layer's intercepts by the execution's round-off and the sweep's, and picks plain CROWN's planes.
/// Returns the number of roundings in a sweep that can each lose 2^-149 of the largest value to underflow.
/// With `exact` the layers cover no execution but the exact one.
double seal(std::vector<Draft>& layers, bool exact);

}  // namespace tenon::verify::linear
