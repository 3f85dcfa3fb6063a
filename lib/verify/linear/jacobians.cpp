// The Jacobian formulas, in interval arithmetic.
#include "verify/linear/jacobians.hpp"

#include "tenon/ops/functions.hpp"
#include "verify/enclosure.hpp"
#include "verify/rows.hpp"
#include "verify/sums.hpp"

namespace tenon::verify::linear {
namespace {

using bound::Bound;

Bound number_like(const Bound& x, std::size_t number) {
    return Bound::point(dyn::full_like(x.lower, static_cast<double>(number)));
}

/// The mean of each row, along that row.
Bound mean(const Bound& x) {
    const Dims& dims = x.lower.dims();
    const Bound total = enclose_sum(prim::Sum{{{}, 2, 3}}, x, {}, dims.back(), 0);
    return each_part(prim::Div::enclose(total, number_like(total, dims.back())),
                     [&](const Value& v) { return dyn::spread(v, 2, 3, dims); });
}

}  // namespace

Expansion expand_about(const Op& op, const Bound& x, const Value& centre, const Bound& y) {
    const std::size_t n = centre.dims().back();
    const Dims square{centre.dims()[0], n, n};
    const auto across = [&](const Bound& b) {
        return each_part(b, [&](const Value& v) { return dyn::broadcast_to(v, square); });
    };
    const Value index = dyn::broadcast_to(dyn::countdown(centre.builder(), {centre.dtype(), {n}}), square);
    const Bound identity = Bound::point(equal_mask(index, dyn::transpose(index)));
    const Bound column = each_part(across(y), dyn::transpose);
    const Bound at_centre = source_bound(centre, centre);

    // dy_i/dx_j = y_i (I_ij - y_j).
    if (op.is<prim::Softmax>())
        return {enclose_row(prim::Softmax{}, at_centre, n),
                prim::Mul::enclose(column, prim::Sub::enclose(identity, across(y)))};

    // dy_i/dx_j = (I_ij - (1 + y_i y_j) / n) / deviation.
    const auto primitive = prim::Standardize::with(op.as<prim::Standardize>().epsilon());
    const Bound variance = mean(prim::Square::enclose(prim::Sub::enclose(x, mean(x))));
    const Bound deviation =
        prim::Sqrt::enclose(prim::Add::enclose(variance, Bound::point(dyn::full_like(centre, primitive.epsilon()))));
    const Bound shared = prim::Div::enclose(
        prim::Add::enclose(prim::Mul::enclose(column, across(y)), number_like(identity, 1)), number_like(identity, n));
    return {enclose_row(primitive, at_centre, n),
            prim::Div::enclose(prim::Sub::enclose(identity, shared), across(deviation))};
}

}  // namespace tenon::verify::linear
