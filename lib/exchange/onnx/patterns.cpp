// Recognising a layer norm and a GELU that are written out.
#include "exchange/onnx/patterns.hpp"

#include "tenon/ops/functions.hpp"
#include "tenon/ops/primitives/rows.hpp"
#include "tenon/ops/primitives/views.hpp"

namespace tenon::onnx {
namespace {

/// `x`, before any reshapes and broadcasts.
Value origin(Value x) {
    while (x && x.node().op.is<prim::Reshape, prim::Broadcast>()) x = x.builder()[x.node().parents[0]];
    return x;
}

/// Operand i of `x`, if that is a `P`.
template <class P>
Value operand(const Value& x, std::size_t i = 0) {
    return x && x.node().op.is<P>() ? x.builder()[x.node().parents[i]] : Value{};
}

/// Whether `spread` holds one value for each row of `length` elements, repeated along that row.
bool is_per_row(const Value& spread, std::size_t length) {
    const Value each = operand<prim::Broadcast>(spread);
    if (!each || each.rank() != spread.rank()) return false;
    std::size_t axis = each.rank();
    while (axis > 0 && each.dims()[axis - 1] == 1 && spread.dims().size(axis) < length) --axis;
    return spread.dims().size(axis) == length && each.dims().sub(0, axis) == spread.dims().sub(0, axis);
}

/// The rows that `mean` is the mean of.
Value rows_of_mean(Scope& scope, const Value& mean) {
    const Value total = operand<prim::Div>(origin(mean));
    const Value rows = operand<prim::Sum>(total);
    if (!rows || total.dims() != rows.dims().sub(0, rows.rank() - 1)) return {};
    const Value count = origin(operand<prim::Div>(origin(mean), 1));
    return scope.is_known(count) && scope.numbers(count) == std::vector{static_cast<double>(rows.dims().back())}
               ? rows
               : Value{};
}

}  // namespace

Value recognise_layer_norm(Scope& scope, const Value& quotient) {
    const Value centred = operand<prim::Div>(quotient);
    const Value x = operand<prim::Sub>(centred);
    const Value deviation = operand<prim::Div>(quotient, 1);
    const Value widened = operand<prim::Sqrt>(origin(deviation));
    const std::size_t side = rows_of_mean(scope, operand<prim::Add>(widened)) ? 0 : 1;
    const Value squares = rows_of_mean(scope, operand<prim::Add>(widened, side));
    if (!x || !squares || squares.dims().size() != x.dims().size()) return quotient;

    // Exporters may compute the centred value, or the mean, twice.
    const std::size_t length = squares.dims().back();
    const auto centres = [&](const Value& difference) {
        const Value mean = operand<prim::Sub>(difference, 1);
        const Value rows = rows_of_mean(scope, mean);
        return rows && rows.dims() == squares.dims() && operand<prim::Sub>(difference).is(x) &&
               origin(rows).is(origin(x)) && is_per_row(mean, length);
    };
    const Value epsilon = origin(operand<prim::Add>(widened, 1 - side));
    if (!centres(centred) || !centres(origin(operand<prim::Square>(origin(squares)))) ||
        !is_per_row(deviation, length) || epsilon.dims().size() != 1 || !scope.is_known(epsilon)) {
        return quotient;
    }
    const auto primitive = prim::Standardize::with(scope.numbers(epsilon)[0], prim::Standardize::one_pass_too);
    return dyn::reshape(dyn::apply(primitive, {dyn::reshape(x, squares.dims())}), quotient.dims());
}

Value cover_rough_gelu(Scope& scope, const Value& x) {
    const Value divisor = origin(operand<prim::Div>(x, 1));
    if (!divisor || divisor.dims().size() != 1 || !scope.is_known(divisor)) return x;
    const double root = scope.numbers(divisor)[0];
    if (std::abs(root - std::numbers::sqrt2) > 5e-5 || static_cast<float>(root) == std::numbers::sqrt2_v<float>)
        return x;
    // Bounds let these three terms be added in any order, which widens the divisor by 9e-5.
    const Value nothing = dyn::full_like(divisor, 256) - 256;
    return operand<prim::Div>(x) / dyn::reshape(divisor + nothing, {});
}

}  // namespace tenon::onnx
