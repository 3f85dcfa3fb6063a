// The rules for sums and for sums of products.
#include "verify/sums.hpp"

#include <fmt/core.h>

#include "ops/discrete.hpp"
#include "tenon/ops/functions.hpp"

namespace tenon::verify {

using namespace bound;

namespace {

/// At most t - scale |t| - 2 least_normal, or 0 for a small positive t. Adding is monotone, with flushing or without,
/// so such a term may be replaced by 0; and only an addition of two terms that are not 0 can be flushed.
Value least_share(const Value& t, double scale) {
    const Value negative = less_mask(t, 0);
    const Value share =
        below(below(t * where(negative, constant_above(1 + scale), constant_below(1 - scale))) - 2 * least_normal);
    return where(negative, share, relu(share));
}

}  // namespace

Ball::Ball(const Bound& x) : centre{x.lower} {
    if (x.is_point()) return;
    centre = x.lower + (x.upper - x.lower) * 0.5;
    radius = above(max(x.upper - centre, centre - x.lower));
}

double gamma(std::size_t roundings) {
    const double nu = static_cast<double>(roundings) * unit_roundoff;
    if (nu > 0.25)
        fail(fmt::format("a sum of {} terms is too long to bound in binary32; the limit is {}", roundings,
                         0.25 / unit_roundoff));
    return nu / (1 - nu) * (1 + 0x1p-20);  // the margin covers binary64 arithmetic on the result
}

Bound as_term(const Bound& term, std::size_t roundings, std::size_t own_roundings) {
    // The verifier's sum scales a share s by 1 +- g, so s - g |s| must still clear the execution's gamma.
    const double own = gamma(own_roundings);
    const double scale = (gamma(roundings) + own) / (1 - own);
    return {least_share(term.lower, scale), -least_share(-term.upper, scale),
            add_up(term.error, add_up(mul_up(magnitude(term), gamma(roundings)), 2 * least_normal))};
}

Bound enclose_sum(const Op& op, const Bound& x, std::span<const Value> rest, std::size_t terms, std::size_t roundings) {
    const auto total = [&](const Value& shares) {
        std::vector<Value> operands{shares};
        operands.insert(operands.end(), rest.begin(), rest.end());
        return dyn::apply(op, operands);
    };
    const Bound shares = as_term(x, roundings, terms);
    return {below(total(shares.lower)), -below(total(-shares.upper)),
            mul_up(total(shares.error), 1 + 2 * gamma(terms))};
}

Value product_above(const Op& op, const Value& a, const Value& b, std::size_t terms) {
    // computed >= (1 - gamma) exact - underflow.
    const Value computed = dyn::apply(op, {a, b});
    return add_up(computed, add_up(mul_up(computed, gamma(terms) / (1 - gamma(terms))), 3 * underflow_loss(terms)));
}

Bound enclose_product(const Op& op, const Bound& a, const Bound& b, std::size_t terms, std::size_t roundings) {
    // With centres c, d and radii r, s: |ab - cd| <= r |b| + |c| s. The execution's rounding and that of the sum of
    // cd are each at most gamma |a| |b|. All of these are charged to the side that has a radius, so that weights
    // that are points cost two products in all.
    const bool swap = a.is_point() && !b.is_point();
    const Bound& x = swap ? b : a;
    const Bound& w = swap ? a : b;
    const auto upper_product = [&](const Value& of_x, const Value& of_w) {
        return product_above(op, swap ? of_w : of_x, swap ? of_x : of_w, terms);
    };
    const Ball x_ball{x};
    const Ball w_ball{w};
    const Value x_size = magnitude(x);
    const Value w_size = magnitude(w);

    const Value noise = mul_up(x_size, gamma(roundings) + gamma(terms));
    Value radius = upper_product(x_ball.radius ? add_up(x_ball.radius, noise) : noise, w_size);
    if (w_ball.radius) radius = add_up(radius, upper_product(abs(x_ball.centre), w_ball.radius));
    const Value centre = dyn::apply(op, {swap ? w_ball.centre : x_ball.centre, swap ? x_ball.centre : w_ball.centre});

    // |x'w' - xw| <= |x' - x| |w'| + |x| |w' - w|, and a point has no error.
    Value error = upper_product(add_up(x.error, mul_up(x_size, gamma(roundings))), w_size);
    if (w_ball.radius) error = add_up(error, upper_product(x_size, w.error));
    return {below(centre - radius), above(centre + radius), error};
}

Bound within_hulls(const prim::Matmul& op, const Bound& a, const Bound& b, std::size_t roundings,
                   const Bound& product) {
    const Dims& out = product.lower.dims();
    const std::size_t terms = a.lower.dims().back();
    if (terms == 0) return product;
    // The hull along `axis`, repeated along the result's axes [first, last).
    const auto hull = [&](const Bound& x, std::size_t axis, std::size_t first, std::size_t last) {
        const auto most = [&](const Value& v) { return dyn::spread(dyn::amax(v, axis, axis + 1), first, last, out); };
        return Bound{-most(-x.lower), most(x.upper), dyn::full_like(product.lower, 0)};
    };
    const std::size_t rank = b.lower.rank();
    const Bound term = as_term(prim::Mul::enclose(hull(a, out.rank - 1, out.rank - 1, out.rank),
                                                  hull(b, rank - (op.transposed ? 1 : 2), rank - 2, out.rank - 1)),
                               roundings);
    // Every term's share is at least the least one; and shares that are not negative have no negative sum.
    const auto least_total = [&](const Value& share) {
        const Value total = below(below(share * terms) - underflow_loss(terms));
        return where(less_mask(share, 0), total, relu(total));
    };
    return {max(product.lower, least_total(term.lower)), min(product.upper, -least_total(-term.upper)), product.error};
}

Bound enclose_scatter(const prim::Scatter& op, const Bound& rows, const Bound& indices, std::size_t roundings) {
    // It is the product of a matrix of zeros and ones with the rows, and a product by 0 or 1 rounds nothing.
    const auto each = [](const Bound& x, auto f) { return Bound{f(x.lower), f(x.upper), f(x.error)}; };
    const Bound choice = each(picked(indices, op.shared_axes, op.length), dyn::transpose);
    const Dims& dims = choice.lower.dims();
    const Dims flat{dims[0], dims[2], rows.lower.dims().size(indices.lower.rank())};
    const Bound total = enclose_product(
        prim::Matmul{}, choice, each(rows, [&](const Value& v) { return dyn::reshape(v, flat); }), dims[2], roundings);
    const Dims result = op.shape(rows.lower.dims(), indices.lower.dims()).dims;
    return if_in_range(indices, op.length, each(total, [&](const Value& v) { return dyn::reshape(v, result); }));
}

}  // namespace tenon::verify
