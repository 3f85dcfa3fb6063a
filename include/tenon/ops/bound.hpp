// What interval and round-off rules are made of. A rule records ordinary float32 operations, so bounds run on the
// same kernels as networks, and it accounts for the rounding of those operations too.
#pragma once

#include "tenon/ops/dyn.hpp"

namespace tenon::bound {

/// u: the relative error of one rounding to binary32.
inline constexpr double unit_roundoff = 0x1p-24;
/// The least normal binary32 number. Underflow, flushed or not, loses less than this.
inline constexpr double least_normal = 0x1p-126;

/// What is known of a node, element by element.
///
/// [lower, upper] holds the exact value and that of every covered execution. No endpoint is subnormal, so a value
/// that is flushed to zero stays inside. `error` is at least |computed - exact| for executions that keep subnormals.
/// A rule reports an overflow, or an operand outside its domain, by an endpoint that is not finite.
struct Bound {
    Value lower;
    Value upper;
    Value error;

    /// A value that is known exactly.
    static Bound point(const Value& x) { return {x, x, dyn::full_like(x, 0)}; }
    bool is_point() const { return lower.is(upper); }
};

/// Given r, a real number v rounded to nearest, these give below(r) <= v <= above(r). Neither is subnormal.
/// below(+0) is 0 and above(-0) is 0, so that a product or a sum of nonnegative numbers stays nonnegative.
Value below(const Value& r);
Value above(const Value& r);

/// The binary32 numbers next to a constant, on the safe side.
double constant_below(double number);
double constant_above(double number);

/// The largest and the least absolute value in the interval.
Value magnitude(const Bound& x);
Value mignitude(const Bound& x);

/// Upper bounds on a + b and a * b.
Value add_up(const Value& a, const dyn::Term& b);
Value mul_up(const Value& a, const dyn::Term& b);

/// The bound of a correctly rounded operation. `lower` and `upper` are its extremes, rounded to nearest, and
/// `carried` bounds the effect of its operands' errors. Rounding is monotone, and adds u |y| + least_normal.
Bound rounded(const Value& lower, const Value& upper, const Value& carried);

/// The same for an operation whose extremes lie at the corners of its operands' intervals.
Bound at_corners(const Op& op, const Bound& a, const Bound& b, const Value& carried);

/// |computed - f(x)| <= relative |f(x)| + absolute, for Tenon's kernel and every other covered implementation of f.
struct Accuracy {
    double relative;
    double absolute;
};

/// The bound of a function that is computed to `accuracy`. `lower` and `upper` are Tenon's values of it at the points
/// where it is least and greatest. They are widened twice: to the exact function, and on to any implementation.
Bound approximated(const Value& lower, const Value& upper, const Value& carried, Accuracy accuracy);

/// An upper bound on |f(x)|, given Tenon's value of it.
Value at_most(const Value& computed, Accuracy accuracy);

/// The bound of an increasing function `op`, whose slope on the interval is at most `slope`.
Bound increasing(const Op& op, const Bound& x, const dyn::Term& slope, Accuracy accuracy);

/// `x`, with endpoints that are NaN wherever `inside` is 0.
Bound only_where(const Value& inside, const Bound& x);

}  // namespace tenon::bound
