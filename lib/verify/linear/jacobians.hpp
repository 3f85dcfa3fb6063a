// Enclosures of the Jacobians of softmax and layer norm.
#pragma once

#include "tenon/ops/bound.hpp"

namespace tenon::verify::linear {

struct Expansion {
    bound::Bound value;     ///< At the centre.
    bound::Bound jacobian;  ///< [rows, n, n], anywhere in the box.
};

/// For rows `x` [rows, 1, n], whose results lie in `y`.
Expansion expand_about(const Op& op, const bound::Bound& x, const Value& centre, const bound::Bound& y);

}  // namespace tenon::verify::linear
