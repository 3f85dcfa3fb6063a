// Bounds of the primitives that normalise a row. A sum over the row rounds each term `roundings` times.
#pragma once

#include "tenon/ops/bound.hpp"
#include "tenon/ops/primitives/rows.hpp"

namespace tenon::verify {

/// Covers the shifted formula, with a division or a product by the reciprocal.
bound::Bound enclose_row(const prim::Softmax& primitive, const bound::Bound& x, std::size_t roundings);

/// Covers the two-pass formula, with divisions or products by reciprocals. Where a one-pass variance is
/// covered too, and could cancel to nothing, there is no finite bound.
bound::Bound enclose_row(const prim::Standardize& primitive, const bound::Bound& x, std::size_t roundings);

}  // namespace tenon::verify
