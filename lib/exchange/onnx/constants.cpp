// ONNX's operators that make or convert values, most of which fold when loading.
#include <fmt/core.h>

#include "exchange/onnx/call.hpp"
#include "tenon/ops/functions.hpp"

namespace tenon::onnx {
namespace {

template <class T>
Item from_list(const Call& call, const std::vector<T>& list, const Dims& dims) {
    const std::vector<double> numbers(list.begin(), list.end());
    if (std::same_as<T, float>) return call.scope.constant(numbers, dims, dtype_of<float>);
    return {call.scope.constant(numbers, dims), Item::integer};
}

Results constant(Call& call) {
    if (const auto tensor = call.find<Stored>("value"))
        return Item{call.scope.builder().constant(tensor->array), tensor->kind};
    if (const auto number = call.find<float>("value_float")) return from_list(call, std::vector{*number}, {});
    if (const auto number = call.find<std::int64_t>("value_int")) return from_list(call, Ints{*number}, {});
    if (const auto list = call.find<std::vector<float>>("value_floats")) return from_list(call, *list, {list->size()});
    if (const auto list = call.find<Ints>("value_ints")) return from_list(call, *list, {list->size()});
    fail("only dense numeric constants are supported");
}

Results shape(Call& call) {
    const Dims& dims = call.item(0).value.dims();
    const auto rank = static_cast<std::int64_t>(dims.rank);
    const auto place = [&](std::int64_t axis) {
        return static_cast<std::size_t>(std::clamp<std::int64_t>(axis < 0 ? axis + rank : axis, 0, rank));
    };
    const Dims part = dims.sub(place(call.integer("start", 0)), place(call.integer("end", rank)));
    return from_list(call, Ints(part.begin(), part.end()), {part.rank});
}

Results range(Call& call) {
    const auto scalar = [&](std::size_t i) {
        return call.scope.numbers(dyn::reshape(call.scope.constant(call.numbers(i), call.item(i).value.dims()), {}))[0];
    };
    const double count = std::max(std::ceil((scalar(1) - scalar(0)) / scalar(2)), 0.0);
    if (!(count <= element_limit)) fail("its length is above the limit");
    std::vector<double> numbers = call.scope.table(static_cast<std::size_t>(count));
    std::ranges::generate(numbers,
                          [start = scalar(0), step = scalar(2), i = 0.0]() mutable { return start + step * i++; });
    const Value steps = call.scope.constant(numbers, {numbers.size()}, call.item(0).value.dtype());
    // Runtimes add the step again and again, which is the same only if nothing is rounded.
    const std::vector<double> held = call.scope.numbers(steps);
    const auto inexact = [step = scalar(2)](double a, double b) {
        return a + step != b || b - step != a || b - a != step;
    };
    if (held != numbers || std::ranges::adjacent_find(held, inexact) != held.end())
        fail("a range whose steps are rounded is not supported");
    return call.arithmetic({steps, call.item(0).kind});
}

Item map_known(const Call& call, double (*function)(double), Item::Kind kind, DType dtype) {
    std::vector<double> numbers = call.numbers(0);
    std::ranges::transform(numbers, numbers.begin(), function);
    return {call.scope.constant(numbers, call.item(0).value.dims(), dtype), kind};
}

Item cast_to(Call& call, Item::Kind kind, DType dtype) {
    call.flag("saturate");  // it bears only on 8-bit floats
    const Item& x = call.item(0);
    if (kind == Item::real) return call.scope.convert(x.value, dtype);
    if (kind == Item::boolean) return {x.kind == kind ? x.value : equal_mask(equal_mask(x.value, 0), 0), kind};
    if (call.scope.is_known(x.value))
        return map_known(call, [](double number) { return std::trunc(number); }, kind, dtype_of<double>);
    if (x.kind == Item::real) fail("a cast from floating point to integers is supported only on exact constants");
    return {call.scope.convert(x.value, dtype_of<int>), kind};
}

Results cast(Call& call) {
    switch (const std::int64_t to = call.integer("to")) {  // as TensorProto numbers them
        case 1: return cast_to(call, Item::real, dtype_of<float>);
        case 11: return cast_to(call, Item::real, dtype_of<double>);
        case 6: return call.arithmetic(cast_to(call, Item::integer, {}));
        case 7: return cast_to(call, Item::integer, {});
        case 9: return cast_to(call, Item::boolean, {});
        default: fail(fmt::format("a cast to element type {} is not supported", to));
    }
}

Results dropout(Call& call) {
    call.number("ratio", 0);
    call.integer("seed", 0);
    if (call.has(2) && call.ints(2) != Ints{0}) fail("training mode is not supported");
    Results results = call.real(0);
    results.emplace_back(dyn::full(call.scope.builder(), {dtype_of<double>, call.real(0).dims()}, 1), Item::boolean);
    return results;
}

}  // namespace

void add_constants(Converters& table) {
    table["Constant"] = constant;
    table["ConstantOfShape"] = [](Call& call) {
        const auto value = call.find<Stored>("value");
        const Value one =
            value ? call.scope.builder().constant(value->array) : call.scope.builder().number(0, dtype_of<float>);
        return Item{dyn::broadcast_to(dyn::reshape(one, {}), dims_of(call.ints(0))), value ? value->kind : Item::real};
    };
    table["Shape"] = shape;
    table["Size"] = [](Call& call) { return from_list(call, std::vector{call.item(0).value.dims().size()}, {}); };
    table["Range"] = range;
    table["Floor"] = [](Call& call) {
        return map_known(call, [](double x) { return std::floor(x); }, Item::real, call.real(0).dtype());
    };
    table["Ceil"] = [](Call& call) {
        return map_known(call, [](double x) { return std::ceil(x); }, Item::real, call.real(0).dtype());
    };
    table["Cast"] = cast;
    table["CastLike"] = [](Call& call) { return cast_to(call, call.item(1).kind, call.item(1).value.dtype()); };
    table["Identity"] = [](Call& call) { return call.item(0); };
    table["Dropout"] = dropout;
}

}  // namespace tenon::onnx
