// The rules for softmax and layer norm.
#include "verify/rows.hpp"

#include "tenon/ops/functions.hpp"
#include "verify/sums.hpp"

namespace tenon::verify {

using namespace bound;
using prim::along_rows;
using prim::row_max;

namespace {

Bound spread(const Bound& each, const Value& like) {
    return each_part(each, [&](const Value& part) { return along_rows(part, like); });
}

Bound row_total(const Bound& x, std::size_t roundings) {
    const std::size_t rank = x.lower.rank();
    return enclose_sum(prim::Sum{{{}, rank - 1, rank}}, x, {}, x.lower.dims().back(), roundings);
}

/// 0 if nothing in the row is too large to be summed, and NaN otherwise.
Value sum_overflow(const Value& size) { return along_rows(row_max(size) * (2 * size.dims().back()) * 0, size); }

/// A row's mean. Two more roundings stand for the division, or for the reciprocal and the product by it.
Bound row_mean(const Bound& x, std::size_t roundings) {
    const Bound total = row_total(x, roundings + 2);
    return prim::Div::enclose(total,
                              Bound::point(dyn::full_like(total.lower, static_cast<double>(x.lower.dims().back()))));
}

}  // namespace

Bound enclose_row(const prim::Softmax& /*primitive*/, const Bound& x, std::size_t roundings) {
    // y_i rises with x_i and falls with every other x_j, so its extremes lie at corners. Any shift leaves it as it is.
    const Value shift = along_rows(row_max(x.upper), x.upper);
    const Value exact = dyn::full_like(shift, 0);
    const Bound power =
        prim::Exp::enclose(Bound{max(below(x.lower - shift), -200), max(above(x.upper - shift), -200), exact});
    const Bound total = spread(row_total(power, 0), shift);
    const Value others_most = above(total.upper - power.upper);
    const Value others_least = relu(below(total.lower - power.lower));
    const Value least = below(power.lower / add_up(power.lower, others_most));
    const Value most = min(above(power.upper / below(power.upper + others_least)), 1);

    // An execution rounds x_j - max x, which scales its power by exp(u |x_j - max x|). Past 104 the power underflows,
    // and loses less than the least normal number beside a sum of at least 1. Both errors count in the numerator and
    // in the denominator. The factor on them covers their products, and the division by a scaled sum.
    const Value range = along_rows(min(above(row_max(x.upper) + row_max(-x.lower)), 104), shift);
    const double sum_error = gamma(roundings + 2);
    const Value relative = add_up(mul_up(range, 2 * unit_roundoff), 2 * prim::Exp::accuracy.relative + sum_error);
    const Value local = mul_up(relative, 1.001 / (1 - sum_error));
    const double absolute = underflow_loss(x.lower.dims().back() + 1);
    const Value slack = add_up(mul_up(most, local), absolute);

    // The Jacobian's row i has absolute sum 2 y_i (1 - y_i).
    const Value carried = mul_up(along_rows(row_max(x.error), shift), min(most + most, 0.5));
    // A rounded sum of powers is at least each of them, so even a product by its reciprocal is at most (1 + u)^2.
    return {relu(below(least - add_up(mul_up(least, local), absolute))),
            min(add_up(most, slack), 1 + 4 * unit_roundoff), add_up(carried, slack)};
}

Bound enclose_row(const prim::Standardize& primitive, const Bound& x, std::size_t roundings) {
    const std::size_t count = x.lower.dims().back();
    const auto epsilon = static_cast<float>(primitive.epsilon());
    if (!(epsilon >= 0x1p-60F)) fail("its epsilon is below 2^-60, which bounds do not support");

    const Bound centred = prim::Sub::enclose(x, spread(row_mean(x, roundings), x.lower));
    const Bound squares = prim::Square::enclose(centred);
    const Bound variance = row_mean(squares, roundings);
    const Bound deviation =
        prim::Sqrt::enclose(prim::Add::enclose(variance, Bound::point(dyn::full_like(variance.lower, epsilon))));
    const Bound quotient = as_term(prim::Div::enclose(centred, spread(deviation, x.lower)), 8);  // a reciprocal root

    // From the centred row d onward, an execution gives g(d) = d / sqrt(mean(d^2) + epsilon) times at most 1 +- local:
    // epsilon dwarfs any underflow. And |g| <= sqrt(n), whatever d is.
    const double local = gamma(roundings + 16);
    const double limit = constant_above(std::sqrt(static_cast<double>(count)) * (1 + local));
    const Value overflow = sum_overflow(magnitude(x)) + sum_overflow(squares.upper);
    Bound y{max(quotient.lower, -limit) + overflow, min(quotient.upper, limit) + overflow, {}};

    // |dg_i| <= (|dd_i| + |g_i| rms(dd)) / deviation, anywhere in the box of d.
    const Value size = magnitude(y);
    const Value slope = above(add_up(size, 1) / along_rows(deviation.lower, x.lower));
    y.error =
        add_up(mul_up(slope, along_rows(row_max(centred.error), x.lower)), add_up(mul_up(size, local), least_normal));
    if (primitive.covers == prim::Standardize::two_passes) return y;

    // One pass is off by at most 4 gamma max(x^2), a share p of the variance and epsilon. That scales y by at least
    // 1 - p, and by at most 1 / (1 - p).
    const Value largest = row_max(magnitude(x));
    const Value off = mul_up(mul_up(largest, largest), 4 * gamma(roundings + 4));
    const Value kept = along_rows(relu(below(1 - above(off / below(variance.lower + epsilon)))), x.lower);
    const Bound scale{kept, above(1 / kept), above(above(1 / kept) - 1)};
    const Bound scaled = prim::Mul::enclose(y, scale);
    const Value too_large = sum_overflow(square(magnitude(x)));
    return {scaled.lower + too_large, scaled.upper + too_large, scaled.error};
}

}  // namespace tenon::verify
