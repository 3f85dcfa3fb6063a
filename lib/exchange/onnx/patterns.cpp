// Recognising (x - mean x) / sqrt(mean((x - mean x)^2) + epsilon).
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
    const Value squares = rows_of_mean(scope, operand<prim::Add>(widened));
    const Value rows = rows_of_mean(scope, operand<prim::Sub>(centred, 1));
    if (!rows || !squares || squares.dims() != rows.dims() || rows.dims().size() != x.dims().size() ||
        !origin(rows).is(origin(x)))
        return quotient;

    // Exporters may compute the centred value twice.
    const Value again = operand<prim::Square>(origin(squares));
    const Value epsilon = origin(operand<prim::Add>(widened, 1));
    const std::size_t length = rows.dims().back();
    const bool same = again && again.node().op.is<prim::Sub>() && operand<prim::Sub>(again).is(x) &&
                      origin(operand<prim::Sub>(again, 1)).is(origin(operand<prim::Sub>(centred, 1))) &&
                      is_per_row(operand<prim::Sub>(again, 1), length);
    if (!same || !is_per_row(operand<prim::Sub>(centred, 1), length) || !is_per_row(deviation, length) ||
        !scope.is_known(epsilon) || epsilon.dims().size() != 1) {
        return quotient;
    }
    const auto primitive = prim::Standardize::with(scope.numbers(epsilon)[0], prim::Standardize::one_pass_too);
    return dyn::reshape(dyn::apply(primitive, {dyn::reshape(x, rows.dims())}), quotient.dims());
}

}  // namespace tenon::onnx
