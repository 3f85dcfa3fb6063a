// The outward-rounded steps that bound rules share.
#include "tenon/ops/bound.hpp"

#include "tenon/ops/functions.hpp"

namespace tenon::bound {
namespace {

dyn::Term rounded_up(const dyn::Term& term) { return term.value ? term : constant_above(term.number); }

}  // namespace

Value below(const Value& r) { return dyn::apply(prim::StepDown{}, {r}); }
Value above(const Value& r) { return -below(-r); }

double constant_below(double number) { return -constant_above(-number); }

double constant_above(double number) {
    const auto near = static_cast<float>(number);
    return near >= number ? near : std::nextafter(near, std::numeric_limits<float>::infinity());
}

Value magnitude(const Bound& x) { return x.is_point() ? abs(x.lower) : max(abs(x.lower), abs(x.upper)); }
Value mignitude(const Bound& x) { return relu(max(x.lower, -x.upper)); }

Value add_up(const Value& a, const dyn::Term& b) { return above(dyn::map(prim::Add{}, {a, rounded_up(b)})); }
Value mul_up(const Value& a, const dyn::Term& b) { return above(dyn::map(prim::Mul{}, {a, rounded_up(b)})); }

Bound rounded(const Value& lower, const Value& upper, const Value& carried) {
    Bound y{below(lower), above(upper), {}};
    y.error = add_up(carried, mul_up(magnitude(y), unit_roundoff));  // `above` gives at least least_normal
    return y;
}

Bound at_corners(const Op& op, const Bound& a, const Bound& b, const Value& carried) {
    Value lower;
    Value upper;
    for (const Value& x : {a.lower, a.upper}) {
        for (const Value& y : {b.lower, b.upper}) {
            // Each corner steps outward alone, since min and max do not tell -0 from +0.
            const Value corner = dyn::apply(op, {x, y});
            const Value inexact = where(x, y, 0);
            const Value low = where(inexact, below(corner), corner);
            const Value high = where(inexact, above(corner), corner);
            lower = lower ? min(lower, low) : low;
            upper = upper ? max(upper, high) : high;
        }
    }
    return {lower, upper, add_up(carried, mul_up(magnitude({lower, upper, {}}), unit_roundoff))};
}

Bound approximated(const Value& lower, const Value& upper, const Value& carried, Accuracy accuracy) {
    // With t(y) = relative |y| + absolute: y - t(y) and y + t(y) both increase, so the extremes stay at the ends,
    // and t(exact) <= t(computed) / (1 - relative). Three t(computed) cover both steps for relative <= 1/3.
    const auto tolerance = [&](const Value& size, double times) {
        return add_up(mul_up(size, times * accuracy.relative), times * accuracy.absolute);
    };
    Bound y{below(lower - tolerance(abs(lower), 3)), above(upper + tolerance(abs(upper), 3)), {}};
    y.error = add_up(carried, tolerance(magnitude(y), 1));
    return y;
}

Value at_most(const Value& computed, Accuracy accuracy) {
    return add_up(mul_up(abs(computed), 1 + 2 * accuracy.relative), 2 * accuracy.absolute);
}

Bound increasing(const Op& op, const Bound& x, const dyn::Term& slope, Accuracy accuracy) {
    return approximated(dyn::apply(op, {x.lower}), dyn::apply(op, {x.upper}), mul_up(x.error, slope), accuracy);
}

Bound only_where(const Value& inside, const Bound& x) {
    constexpr double nan = std::numeric_limits<double>::quiet_NaN();
    return {where(inside, x.lower, nan), where(inside, x.upper, nan), x.error};
}

}  // namespace tenon::bound
