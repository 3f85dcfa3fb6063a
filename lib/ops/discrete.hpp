// Interval rules for integer and bool nodes, and for the primitives that read them.
//
// Such a node that is known is a point of its own type. Any other has a float32 interval, and its `error` is how far
// an execution's integer may lie from the exact run's.
#pragma once

#include "tenon/ops/primitives/converting.hpp"
#include "tenon/ops/primitives/indexing.hpp"

namespace tenon::bound {

/// Any node's bound in float32.
Bound as_interval(const Bound& x);

/// The bound of an integer or bool operation, given that of the same operation on reals.
Bound in_type(const Bound& x, DType dtype);

Bound enclose_conversion(const prim::Cast& cast, const Bound& x);
Bound enclose_conversion(const prim::Argmax& argmax, const Bound& x);

/// [tables, picks, length]: 1 where an index names an entry, and 0 elsewhere.
Bound picked(const Bound& indices, std::size_t shared_axes, std::size_t length);
/// `y`, with endpoints that are NaN if an index may be out of range.
Bound if_in_range(const Bound& indices, std::size_t length, const Bound& y);

/// The hull of the rows that the indices can pick.
Bound enclose_gather(const prim::Gather& gather, const Bound& table, const Bound& indices);

}  // namespace tenon::bound
