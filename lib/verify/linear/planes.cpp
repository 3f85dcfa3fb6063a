// The planes of each kind of function.
#include "verify/linear/planes.hpp"

#include <functional>

#include "tenon/ops/primitives.hpp"
#include "verify/linear/network.hpp"
#include "verify/sums.hpp"

namespace tenon::verify::linear {
namespace {

using bound::Bound;
using bound::Curvature;

Value centre(const Bound& x) { return Ball{x}.centre; }
Value radius(const Bound& x) { return x.is_point() ? dyn::full_like(x.lower, 0) : Ball{x}.radius; }

/// One set of slopes, with intercepts `spread` to either side of `middle`.
Relaxation band(const std::vector<Value>& slopes, const Value& middle, const Value& spread = {}) {
    return {{Family{{{middle, slopes}}}, Family{{{middle, slopes}}}}, spread};
}

Family negated(Family family) {
    for (Affine& plane : family.planes) {
        plane.intercept = -plane.intercept;
        for (Value& slope : plane.slopes) slope = -slope;
    }
    return family;
}

/// max(left x, x), for `left` below 1. Each branch lies below it, and the chord above.
Relaxation kink(const Bound& x, double left) {
    const Value zero = dyn::full_like(x.lower, 0);
    const Value reaches_right = less_mask(0, x.upper);
    const Value reaches_left = less_mask(x.lower, 0);
    const Value first = where(reaches_right, where(reaches_left, left, dyn::full_like(zero, 1)), left);
    const Value last = where(reaches_right, 1, dyn::full_like(zero, left));
    const Value chord = where(reaches_right * reaches_left, (x.upper - left * x.lower) / (x.upper - x.lower), last);
    const auto gap = [&](const Value& at) { return max(left * at, at) - chord * at; };
    return {{Family{{{zero, {first}}, {zero, {last}}}, less_mask(-x.lower, x.upper)},
             Family{{{max(gap(x.lower), gap(x.upper)), {chord}}}}}};
}

/// max(a, b) is b + relu(a - b), and min(a, b) is a - relu(a - b).
Relaxation extremum(const Bound& a, const Bound& b, bool largest) {
    // Where the ends do not cross there is no kink, whatever the rounding of their difference.
    const Bound difference = prim::Sub::enclose(a, b);
    Relaxation result = kink({where(less_mask(a.lower, b.upper), difference.lower, 0),
                              where(less_mask(b.lower, a.upper), difference.upper, 0),
                              {}},
                             0);
    for (Family& family : result.sides) {
        for (Affine& plane : family.planes) {
            const Value share = plane.slopes[0];
            plane =
                largest ? Affine{plane.intercept, {share, 1 - share}} : Affine{-plane.intercept, {1 - share, share}};
        }
    }
    if (!largest) std::swap(result.sides[0], result.sides[1]);
    return result;
}

/// McCormick's planes: (a - p)(b - q) has one sign where p and q are ends of the intervals.
Relaxation product(const Bound& a, const Bound& b, const std::vector<bool>& varies) {
    if (!varies[0] || !varies[1]) {
        const Bound& fixed = varies[0] ? b : a;
        std::vector<Value> slopes(2);
        slopes[varies[0] ? 0 : 1] = centre(fixed);
        return band(slopes, dyn::full_like(a.lower, 0),
                    fixed.is_point() ? Value{} : bound::mul_up(radius(fixed), bound::magnitude(varies[0] ? a : b)));
    }
    const auto plane = [](const Value& p, const Value& q) { return Affine{-(p * q), {q, p}}; };
    const Value halfway = dyn::full_like(a.lower, 0.5);
    return {{Family{{plane(a.lower, b.lower), plane(a.upper, b.upper)}, halfway},
             Family{{plane(a.lower, b.upper), plane(a.upper, b.lower)}, halfway}}};
}

Relaxation selection(const Bound& mask, const Bound& out) {
    const Value first = less_mask(0, bound::mignitude(mask));
    const Value second = equal_mask(bound::magnitude(mask), 0);
    const auto side = [&](const Value& end) { return Family{{{where(first + second, 0, end), {{}, first, second}}}}; };
    return {{side(out.lower), side(out.upper)}};
}

/// A function's value and slope at a point.
struct Touch {
    Value value;
    Value slope;
};
using Function = std::function<Touch(const Value&)>;

/// Lines below g on [low, high], where g is convex, concave, or convex up to 0 and concave after it.
///
/// For any slope s, g(x) - s x is least on a concave part at one of its ends. A tangent at t in the convex part makes
/// t the least point of that part. So the least of the three values at t, `low` and `high` is a valid intercept. The
/// chord is valid if there is no convex part, or if the tangent at `low` is steeper than the chord.
Family lines_below(const Function& g, const Value& low, const Value& high, Curvature shape) {
    const Value at_low = g(low).value;
    const Value at_high = g(high).value;
    const auto at_ends = [&](const Value& slope) { return min(at_low - slope * low, at_high - slope * high); };
    const Value width = high - low;
    const Value chord = where(width, (at_high - at_low) / width, 0);
    if (shape == Curvature::concave) return {{{at_ends(chord), {chord}}}};

    const auto overshoots = [&](const Value& t) {
        const Touch touch = g(t);
        return less_mask(at_high, touch.value + touch.slope * (high - t));
    };
    Value last = high;
    Value takes_chord = dyn::full_like(low, 0);
    if (shape != Curvature::convex) {
        const Value crosses = less_mask(0, high);
        takes_chord = crosses * max(1 - less_mask(low, 0), overshoots(low));
        Value step = relu(-low);
        last = low;
        for (int halving = 0; halving < 14; ++halving) {
            step = step * 0.5;
            last = where(overshoots(last + step), last, last + step);
        }
        last = where(crosses, max(min(last, 0), low), high);
    }

    constexpr double steps = most_planes - 1;
    const Value span = last - low;
    Family family{{}, where(span, min(width * (steps / 2) / span, steps), 0)};
    for (std::size_t k = 0; k < most_planes; ++k) {
        const Value t = min(low + span * (static_cast<double>(k) / steps), last);
        const Touch touch = g(t);
        const Value slope = where(takes_chord, chord, touch.slope);
        family.planes.push_back({min(at_ends(slope), touch.value - slope * t), {slope}});
    }
    return family;
}

/// Lines below sign * f, whose shape is given. One that is concave first is mirrored.
Family lines_below(const Function& f, const Bound& x, double sign, Curvature shape) {
    const double mirror = shape == Curvature::concave_then_convex ? -1 : 1;
    const Function g = [&](const Value& at) {
        const Touch touch = f(mirror < 0 ? -at : at);
        return Touch{sign < 0 ? -touch.value : touch.value, sign * mirror < 0 ? -touch.slope : touch.slope};
    };
    Family family = mirror < 0 ? lines_below(g, -x.upper, -x.lower, shape) : lines_below(g, x.lower, x.upper, shape);
    for (Affine& plane : family.planes) plane.slopes[0] = mirror < 0 ? -plane.slopes[0] : plane.slopes[0];
    return family;
}

constexpr Curvature opposite(Curvature shape) {
    switch (shape) {
        case Curvature::convex: return Curvature::concave;
        case Curvature::concave: return Curvature::convex;
        case Curvature::convex_then_concave: return Curvature::concave_then_convex;
        default: return Curvature::convex_then_concave;
    }
}

/// Where a bounded function is all but constant, its interval is as good as any plane, and sweeps stop there.
void flatten_saturated(Relaxation& relaxation, const Bound& x, const Bound& out) {
    const Value width = out.upper - out.lower;
    const Value saturated = less_mask(width, min((x.upper - x.lower) * 0x1p-10, 0x1p-14));
    for (std::size_t side = 0; side < 2; ++side) {
        for (Affine& plane : relaxation.sides[side].planes) {
            plane = {where(saturated, side == 0 ? out.lower : out.upper, plane.intercept),
                     {where(saturated, 0, plane.slopes[0])}};
        }
    }
    relaxation.slack = where(saturated, 0, relaxation.slack);
}

/// Each computed value is within the node's own round-off. Each computed slope is within 2^-18 of its size, or of 1 for
/// the bounded functions, whose derivative rules cancel.
Relaxation smooth(const Function& f, Curvature shape, const Bound& x, const Bound& out) {
    Relaxation result;
    if (shape == Curvature::within_one) {
        const Value middle = centre(x);
        const Touch touch = f(middle);
        const Value bend = bound::mul_up(bound::mul_up(radius(x), radius(x)), 0.5);
        const Value narrow = less_mask(bend, radius(out));
        result = band({where(narrow, touch.slope, 0)}, where(narrow, touch.value - touch.slope * middle, centre(out)),
                      where(narrow, bend, radius(out)));
    } else {
        result.sides = {lines_below(f, x, 1, shape), negated(lines_below(f, x, -1, opposite(shape)))};
    }
    Value steepest = dyn::full_like(
        x.lower, shape == Curvature::convex_then_concave || shape == Curvature::within_one ? 1 : 0x1p-100);
    for (const Family& family : result.sides) {
        for (const Affine& plane : family.planes) steepest = max(steepest, abs(plane.slopes[0]));
    }
    const Value slack = bound::add_up(bound::mul_up(out.error, 4),
                                      bound::mul_up(bound::mul_up(steepest, 0x1p-18), bound::above(x.upper - x.lower)));
    result.slack = result.slack ? bound::add_up(result.slack, slack) : slack;
    if (shape == Curvature::convex_then_concave) flatten_saturated(result, x, out);
    return result;
}

}  // namespace

bool has_kink_at_zero(const Op& op) { return op.is<prim::Relu, prim::Abs>(); }

bool is_splittable(const Op& op) {
    return has_kink_at_zero(op) || op.is<prim::Max, prim::Min>() ||
           prim::All::visit<bool>(op, []<class P>(const P& /*primitive*/) { return requires { P::curvature; }; });
}

std::optional<Relaxation> relax(const Op& op, std::span<const Bound> in, const std::vector<bool>& varies,
                                const Bound& out) {
    const auto number = [&](double value) { return dyn::full_like(out.lower, value); };
    if (op.is<prim::Neg>()) return band({number(-1)}, number(0));
    if (op.is<prim::Sub>()) return band({number(1), number(-1)}, number(0));
    if (has_kink_at_zero(op)) return kink(in[0], op.is<prim::Abs>() ? -1 : 0);
    if (op.is<prim::Max, prim::Min>()) return extremum(in[0], in[1], op.is<prim::Max>());
    if (op.is<prim::Mul>()) return product(in[0], in[1], varies);
    if (op.is<prim::Select>()) return selection(in[0], out);
    return prim::All::visit<std::optional<Relaxation>>(
        op, [&]<class P>(const P& /*primitive*/) -> std::optional<Relaxation> {
            if constexpr (requires { P::curvature; }) {
                const Function f = [&](const Value& at) {
                    const Value value = dyn::apply(op, {at});
                    return Touch{value, P::chain(prim::Site{std::array{at}, value}, 0, number(1))};
                };
                return smooth(f, P::curvature, in[0], out);
            } else {
                return std::nullopt;
            }
        });
}

}  // namespace tenon::verify::linear
