// ONNX's elementwise operators.
#include "exchange/onnx/patterns.hpp"
#include "tenon/ops/functions.hpp"

namespace tenon::onnx {
namespace {

using Combine = std::function<Value(const Value&, const Value&)>;

/// Folds the broadcast inputs from the left. Integer arithmetic is done only when loading, where it cannot wrap.
Item fold(const Call& call, const Combine& combine) {
    const std::vector<Value> in = broadcast_all(call.unified());
    if (in[0].dtype() == dtype_of<int>) fail("integer arithmetic on the model's inputs is not supported");
    Value result = in[0];
    for (std::size_t i = 1; i < in.size(); ++i) result = combine(result, in[i]);
    return {result, call.item(0).kind};
}

/// A function of two inputs that are known when loading.
Item fold_known(const Call& call, double (*function)(double, double)) {
    const std::vector<Value> in = broadcast_all({call.scope.constant(call.numbers(0), call.item(0).value.dims()),
                                                 call.scope.constant(call.numbers(1), call.item(1).value.dims())});
    std::vector<double> numbers = call.scope.numbers(in[0]);
    std::ranges::transform(numbers, call.scope.numbers(in[1]), numbers.begin(), function);
    if (!std::ranges::all_of(numbers, [](double x) { return std::isfinite(x); }))
        fail("its constant result is not finite");
    return call.arithmetic({call.scope.constant(numbers, in[0].dims(), call.item(0).value.dtype()), call.item(0).kind});
}

Value integer_power(const Value& x, std::size_t exponent) {
    if (exponent <= 1) return exponent == 0 ? dyn::full_like(x, 1) : x;
    const Value half = square(integer_power(x, exponent / 2));
    return exponent % 2 == 1 ? half * x : half;
}

Results power(Call& call) {
    if (call.scope.is_known(call.item(0).value) && call.item(0).kind != Item::real) {
        return fold_known(call, [](double a, double b) { return std::trunc(std::pow(a, b)); });
    }
    const std::vector<double> exponents = call.numbers(1);
    if (exponents.empty() || std::ranges::count(exponents, exponents[0]) != std::ssize(exponents))
        fail("only one constant exponent is supported");
    const Value x = stretch(call.real(0), broadcast_shape(call.real(0).dims(), call.item(1).value.dims()));
    const double size = std::abs(exponents[0]);
    if (size != 0.5 && (size != std::trunc(size) || size > 64))
        fail("only whole exponents up to 64, and 0.5 and -0.5, are supported");
    const Value result = size == 0.5 ? sqrt(x) : integer_power(x, static_cast<std::size_t>(size));
    return exponents[0] < 0 ? inv(result) : result;
}

Results clip(Call& call) {
    Value x = call.real(0);
    const auto limit = [&](const char* name, std::size_t i, const Op& op) {
        if (call.has(i)) x = dyn::map(op, {x, dyn::reshape(call.real(i), {})});
        if (const auto number = call.find<float>(name)) x = dyn::map(op, {x, *number});
    };
    limit("min", 1, prim::Max{});
    limit("max", 2, prim::Min{});
    return x;
}

/// A number that is no binary32 number is computed in the graph, so that the exact network has it exactly.
Value scalar_like(const Value& x, double number) { return x.builder().number(number, x.dtype()); }

Results gelu(Call& call) {
    const Value& x = call.real(0);
    const std::string how = call.text("approximate", "none");
    if (how != "none" && how != "tanh") fail("the approximation '" + how + "' is not supported");
    const Value gate =
        (how == "none" ? erf(x * stretch(sqrt(scalar_like(x, 0.5)), x.dims()))
                       : tanh((x + square(x) * x * 0.044715) * (std::numbers::sqrt2 * std::numbers::inv_sqrtpi))) +
        1;
    return x * 0.5 * gate;
}

Value exponential_unit(const Value& x, double alpha, double divisor = 1) {
    const Value negative = -relu(-x);
    const Value below = alpha * (exp(divisor == 1 ? negative : negative / divisor) - 1);
    return relu(x) + below;
}

Value hard_sigmoid(const Value& x, const auto& alpha, double beta) { return min(relu(x * alpha + beta), 1); }

Results hard_swish(Call& call) {
    const Value& x = call.real(0);
    return x * hard_sigmoid(x, stretch(scalar_like(x, 1) / 6, x.dims()), 0.5);
}

void add_activations(Converters& table) {
    const auto unary = [&](const char* name, const Op& op) {
        table[name] = [op](Call& call) { return dyn::apply(op, {call.real(0)}); };
    };
    unary("Relu", prim::Relu{});
    unary("Sigmoid", prim::Sigmoid{});
    unary("Tanh", prim::Tanh{});
    unary("Exp", prim::Exp{});
    unary("Log", prim::Log{});
    unary("Sqrt", prim::Sqrt{});
    unary("Reciprocal", prim::Inv{});
    unary("Sin", prim::Sin{});
    unary("Cos", prim::Cos{});
    unary("Softplus", prim::Softplus{});
    table["Erf"] = [](Call& call) { return erf(cover_rough_gelu(call.scope, call.real(0))); };
    table["Clip"] = clip;
    table["Gelu"] = gelu;
    table["LeakyRelu"] = [](Call& call) {
        const Value leak = call.number("alpha", 0.01F) * relu(-call.real(0));
        return relu(call.real(0)) - leak;
    };
    table["PRelu"] = [](Call& call) {
        const Value below = relu(-call.real(0));
        const Value leak = stretch(call.real(1), below.dims()) * below;
        return relu(call.real(0)) - leak;
    };
    table["Elu"] = [](Call& call) { return exponential_unit(call.real(0), call.number("alpha", 1)); };
    table["Celu"] = [](Call& call) {
        return exponential_unit(call.real(0), call.number("alpha", 1), call.number("alpha", 1));
    };
    table["Selu"] = [](Call& call) {
        return call.number("gamma", 1.05070102F) * exponential_unit(call.real(0), call.number("alpha", 1.67326319F));
    };
    table["HardSigmoid"] = [](Call& call) {
        return hard_sigmoid(call.real(0), call.number("alpha", 0.2F), call.number("beta", 0.5F));
    };
    table["HardSwish"] = hard_swish;
    table["Softsign"] = [](Call& call) { return call.real(0) / (abs(call.real(0)) + 1); };
    table["Mish"] = [](Call& call) { return call.real(0) * tanh(softplus(call.real(0))); };
    table["ThresholdedRelu"] = [](Call& call) {
        return where(less_mask(call.number("alpha", 1), call.real(0)), call.real(0), 0);
    };
    table["Sign"] = [](Call& call) {
        const Value& x = call.real(0);
        const Value zero = x * 0;  // NaN stays
        const Value rest = where(less_mask(x, 0), -1, zero);
        return where(less_mask(0, x), 1, rest);
    };
}

void add_logic(Converters& table) {
    const auto test = [&](const char* name, const Combine& combine) {
        table[name] = [combine](Call& call) {
            const std::vector<Value> in = broadcast_all(call.unified());
            if (in.size() != 2) fail("it takes two inputs");
            const bool both_wide =
                call.item(0).kind == Item::integer && !call.scope.is_narrow(in[0]) && !call.scope.is_narrow(in[1]);
            if (both_wide) fail("a comparison of two integers beyond 32 bits is not supported");
            return Item{combine(in[0], in[1]), Item::boolean};
        };
    };
    test("Equal", [](const Value& a, const Value& b) { return equal_mask(a, b); });
    test("Less", [](const Value& a, const Value& b) { return less_mask(a, b); });
    test("Greater", [](const Value& a, const Value& b) { return less_mask(b, a); });
    for (const bool less : {true, false}) {
        test(less ? "LessOrEqual" : "GreaterOrEqual", [less](const Value& a, const Value& b) {
            const Value same = equal_mask(a, b);
            return max(less ? less_mask(a, b) : less_mask(b, a), same);
        });
    }
    test("And", [](const Value& a, const Value& b) { return min(a, b); });
    test("Or", [](const Value& a, const Value& b) { return max(a, b); });
    test("Xor", [](const Value& a, const Value& b) { return equal_mask(equal_mask(a, b), 0); });
    table["Not"] = [](Call& call) { return Item{equal_mask(call.item(0).value, 0), Item::boolean}; };
    table["IsNaN"] = [](Call& call) {
        return Item{equal_mask(equal_mask(call.real(0), call.real(0)), 0), Item::boolean};
    };
    table["Where"] = [](Call& call) {
        std::vector<Value> in = call.unified(1);
        in.insert(in.begin(), call.scope.convert(call.item(0).value, in[0].dtype()));
        return Item{dyn::apply(prim::Select{}, broadcast_all(in)), call.item(1).kind};
    };
}

}  // namespace

void add_elementwise(Converters& table) {
    const auto folding = [&](const char* name, const Op& op) {
        table[name] = [op](Call& call) {
            const Item result = fold(call, [&](const Value& a, const Value& b) { return dyn::apply(op, {a, b}); });
            return op.is<prim::Max, prim::Min>() ? result : call.arithmetic(result);
        };
    };
    folding("Add", prim::Add{});
    folding("Sub", prim::Sub{});
    folding("Mul", prim::Mul{});
    folding("Sum", prim::Add{});
    folding("Max", prim::Max{});
    folding("Min", prim::Min{});
    table["Mean"] = [](Call& call) { return fold(call, std::plus{}).value / call.count(); };
    table["Div"] = [](Call& call) {
        return call.item(0).kind == Item::real ? fold(call, std::divides{})
                                               : fold_known(call, [](double a, double b) { return std::trunc(a / b); });
    };
    table["Mod"] = [](Call& call) {
        if (call.flag("fmod") || call.item(0).kind == Item::real)
            return fold_known(call, [](double a, double b) { return std::fmod(a, b); });
        return fold_known(call, [](double a, double b) { return a - b * std::floor(a / b); });
    };
    table["Pow"] = power;
    table["Neg"] = [](Call& call) { return call.arithmetic({-fold(call, std::plus{}).value, call.item(0).kind}); };
    table["Abs"] = [](Call& call) { return call.arithmetic({abs(fold(call, std::plus{}).value), call.item(0).kind}); };
    add_activations(table);
    add_logic(table);
}

}  // namespace tenon::onnx
