// ONNX's reductions and softmaxes.
#include "exchange/onnx/call.hpp"
#include "tenon/ops/functions.hpp"
#include "tenon/ops/primitives/rows.hpp"

namespace tenon::onnx {
namespace {

using prim::along_rows;
using prim::row_max;
using prim::row_sum;

/// Moves the chosen axes to the end as one, so that all their terms are one sum, and applies `reduce` to those rows.
Item reduction(Call& call, const std::function<Value(const Value&)>& reduce) {
    const Item& x = call.item(0);
    const Ints axes = call.list("axes", 1).value_or(Ints{});
    const bool keeps = call.flag("keepdims", true);
    const bool all = !call.flag("noop_with_empty_axes") && axes.empty();
    if (x.kind != Item::real && !call.scope.is_known(x.value))
        fail("it is supported on integers only when they are constants");
    Dims kept;
    Dims removed;
    Dims rows;
    Dims result;
    for (std::size_t axis = 0; axis < x.value.rank(); ++axis) {
        const bool chosen = all || std::ranges::any_of(axes, [&](std::int64_t listed) {
                                return axis_of(listed, x.value.rank()) == axis;
                            });
        (chosen ? removed : kept).push_back(axis);
        if (!chosen) rows.push_back(x.value.dims()[axis]);
        if (!chosen || keeps) result.push_back(chosen ? 1 : x.value.dims()[axis]);
    }
    const Value moved = dyn::permute(x.value, kept + removed);
    return call.arithmetic(
        {dyn::reshape(reduce(dyn::reshape(moved, rows + Dims{moved.dims().size(kept.rank)})), result), x.kind});
}

/// Before opset 13 a row is all axes from `axis` on. Since then it is that axis alone.
Value softmax_rows(Call& call, Value (*function)(const Value&)) {
    const Value& x = call.real(0);
    const std::size_t axis = axis_of(call.integer("axis", call.opset < 13 ? 1 : -1), x.rank());
    if (call.opset < 13)
        return dyn::reshape(function(dyn::reshape(x, {x.dims().size(0, axis), x.dims().size(axis)})), x.dims());
    const Dims swapped = Dims::iota(x.rank()).with(axis, x.rank() - 1).with(x.rank() - 1, axis);
    return dyn::permute(function(dyn::permute(x, swapped)), swapped);
}

Item arg_extreme(Call& call, bool largest) {
    if (call.flag("select_last_index")) fail("select_last_index is not supported");
    const Value& x = call.real(0);
    const std::size_t axis = axis_of(call.integer("axis", 0), x.rank());
    const Value index = dyn::argmax(largest ? x : -x, axis);
    return {call.flag("keepdims", true) ? dyn::reshape(index, x.dims().with(axis, 1)) : index, Item::integer};
}

Value shifted(const Value& x) { return x - along_rows(row_max(x), x); }

}  // namespace

void add_reductions(Converters& table) {
    const auto exact = [&](const char* name, Value (*reduce)(const Value&)) {
        table[name] = [reduce](Call& call) { return reduction(call, reduce); };
    };
    exact("ReduceSum", row_sum);
    exact("ReduceMax", row_max);
    exact("ReduceMin", [](const Value& x) { return -row_max(-x); });
    exact("ReduceL1", [](const Value& x) { return row_sum(abs(x)); });
    exact("ReduceSumSquare", [](const Value& x) { return row_sum(square(x)); });

    const auto real = [&](const char* name, Value (*reduce)(const Value&)) {
        table[name] = [reduce](Call& call) {
            call.real(0);
            return reduction(call, reduce);
        };
    };
    real("ReduceMean", prim::row_mean);
    real("ReduceL2", [](const Value& x) { return sqrt(row_sum(square(x))); });
    real("ReduceLogSum", [](const Value& x) { return log(row_sum(x)); });
    real("ReduceLogSumExp", [](const Value& x) {
        const Value largest = row_max(x);
        return log(row_sum(exp(shifted(x)))) + largest;
    });

    table["ReduceProd"] = [](Call& call) {
        call.ints(0);  // it serves shape arithmetic
        return reduction(call, [&](const Value& x) {
            const std::vector<double> numbers = call.scope.numbers(x);
            std::vector<double> products = call.scope.table(x.dims().size(0, x.rank() - 1));
            std::ranges::fill(products, 1);
            for (std::size_t i = 0; i < numbers.size(); ++i) products[i / x.dims().back()] *= numbers[i];
            return call.scope.constant(products, x.dims().sub(0, x.rank() - 1));
        });
    };

    table["ArgMax"] = [](Call& call) { return arg_extreme(call, true); };
    table["ArgMin"] = [](Call& call) { return arg_extreme(call, false); };
    table["Softmax"] = [](Call& call) {
        return softmax_rows(call, [](const Value& x) { return dyn::apply(prim::Softmax{}, {x}); });
    };
    table["LogSoftmax"] = [](Call& call) {
        return softmax_rows(call, [](const Value& x) {
            const Value logits = shifted(x);
            return logits - along_rows(log(row_sum(exp(logits))), x);
        });
    };
}

}  // namespace tenon::onnx
