// Bounds of sums whose terms may be added in an order that is not known.
//
// A term that passes through n roundings is scaled by at most 1 +- gamma(n), and each operation that underflows
// loses less than the least normal number. Both are charged to the terms, so the parts of one sum can be bounded
// apart and then added.
#pragma once

#include "tenon/ops/bound.hpp"
#include "tenon/ops/primitives/indexing.hpp"
#include "tenon/ops/primitives/matmul.hpp"

namespace tenon::verify {

/// `x` after a move of its elements.
template <std::invocable<const Value&> Move>
bound::Bound each_part(const bound::Bound& x, const Move& move) {
    return {move(x.lower), move(x.upper), move(x.error)};
}

inline bound::Bound reshaped(const bound::Bound& x, const Dims& to) {
    return each_part(x, [&](const Value& part) { return dyn::reshape(part, to); });
}

/// A centre inside the interval, and a radius that reaches both ends. A point has no radius.
struct Ball {
    Value centre;
    Value radius;

    explicit Ball(const bound::Bound& x);
};

/// At least n u / (1 - n u). Fails if n u is above 1/4.
double gamma(std::size_t roundings);

/// Bounds on what `term` contributes to a sum in which it is rounded `roundings` times. Their signs are kept.
/// They are wider still by what `own_roundings` in the verifier's own sum can take back.
bound::Bound as_term(const bound::Bound& term, std::size_t roundings, std::size_t own_roundings = 0);

/// A linear primitive that adds `terms` elements of `x` into each result. `rest` are its other operands.
bound::Bound enclose_sum(const Op& op, const bound::Bound& x, std::span<const Value> rest, std::size_t terms,
                         std::size_t roundings);

/// A bilinear primitive with `terms` products in each result. With no `roundings` it bounds the exact result alone.
bound::Bound enclose_product(const Op& op, const bound::Bound& a, const bound::Bound& b, std::size_t terms,
                             std::size_t roundings);

/// `product`, cut down to k times the product of a row's hull and a column's. Where both operands are wide, centres
/// and radii can overshoot that by half.
bound::Bound within_hulls(const prim::Matmul& op, const bound::Bound& a, const bound::Bound& b, std::size_t roundings,
                          const bound::Bound& product);

/// A scatter whose indices are not known.
bound::Bound enclose_scatter(const prim::Scatter& op, const bound::Bound& rows, const bound::Bound& indices,
                             std::size_t roundings);

/// At least the exact result of a bilinear primitive on operands that are not negative, plus twice `underflow_loss`:
/// once for an execution of a like product, and once for the verifier's.
Value product_above(const Op& op, const Value& a, const Value& b, std::size_t terms);

/// At least what underflow, flushed or not, can lose in a sum of `terms` products.
constexpr double underflow_loss(std::size_t terms) { return 4 * bound::least_normal * static_cast<double>(terms); }

}  // namespace tenon::verify
