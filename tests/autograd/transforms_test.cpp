// The typed transforms: their values, their nesting, and the size of their graphs.
#include "support/checks.hpp"
#include "tenon/scalars.hpp"
#include "tenon/tenon.hpp"

using namespace tenon;
using namespace tenon::autograd;

namespace {

template <std::size_t... Lengths>
using T = Tensor<double, Lengths...>;

bool close(const AnyTensor auto& a, const AnyTensor auto& b) { return amax(abs(a - b)).item() < 1e-12; }

std::size_t count_products(const Program& program) {
    const Program simple = ir::simplify(program);
    return static_cast<std::size_t>(
        std::ranges::count_if(simple.nodes, [](const Node& node) { return node.op.is<prim::Matmul>(); }));
}

const auto model = nn::build<double, 2>(nn::Sequential{nn::Linear<2, 3>{}, nn::Tanh{}, nn::Linear<3, 1>{}}, 1);
using M = std::remove_const_t<decltype(model)>;
const T<2> point{0.5, -0.25};
const T<2> along{1, 2};

}  // namespace

TEST_CASE("Jacobians put the result's axes first, in either mode") {
    const T<3, 2> tall{{1, 2}, {3, 4}, {5, 6}};
    CHECK(jacobian([&](auto x) { return matvec(tall, x * x); }, along) == T<3, 2>{{2, 8}, {6, 16}, {10, 24}});
    CHECK(jacobian([&](auto x) { return vecmat(x * x, tall); }, T<3>{1, 2, 3}) == T<2, 3>{{2, 12, 30}, {4, 16, 36}});
    CHECK(jacobian([](auto x) { return transpose(x); }, tall) ==
          permute<1, 0, 2, 3>(reshape<3, 2, 3, 2>(identity<double, 6>())));
    CHECK(jacobian([&](auto /*x*/) { return tall; }, along) == T<3, 2, 2>::zeros());
}

TEST_CASE("a Jacobian through batch statistics is refused") {
    const auto centred = [](auto x) { return x - invoke_primitive<prim::BatchMean{}>(x); };
    CHECK_THROWS_WITH(jacobian(centred, point), test::Contains("batch statistics"));
}

TEST_CASE("transforms nest in any order") {
    const auto f = [](auto x) { return x[0] * x[0] * x[0] * x[1]; };
    const T<2> x{2, 3};
    const auto [value, slope] = value_and_grad(f, x);
    CHECK(value.item() == 24);
    CHECK(slope == T<2>{36, 8});
    CHECK(hessian(f, x) == T<2, 2>{{36, 12}, {12, 0}});
    CHECK(jacobian([&](auto y) { return hessian(f, y); }, x) == T<2, 2, 2>{{{18, 12}, {12, 0}}, {{12, 0}, {0, 0}}});
    CHECK(grad([&](auto y) { return jvp(f, y, along); }, x) == hvp(f, x, along));
    CHECK(vjp([&](auto y) { return hvp(f, y, along); }, x, along) == T<2>{66, 12});
    CHECK(grad([&](auto y) { return derivative(f, y, {along, along}); }, x) == T<2>{66, 12});
    CHECK(derivative_vjp(f, x, {along, along}, T<>{1}) == T<2>{66, 12});

    // In the tangent, which an enclosing transform varies while the inner one holds it constant.
    CHECK(grad([&](auto v) { return jvp(f, x, v); }, along) == T<2>{36, 8});
    CHECK(grad([&](auto y) { return derivative(f, y, {y, y}); }, x) == 12 * T<2>{36, 8});
    CHECK(derivative([](auto y) { return y * y * detach(y); }, x, {along, along}) == 2 * along * along * x);
    CHECK_THROWS_WITH(grad([&](auto y) { return sum(grad([&](auto z) { return dot(y, z); }, x)); }, x),
                      test::Contains("a Var of another trace"));
}

TEST_CASE("derivatives in a model's input") {
    const auto& [w, b, v, c] = model.state();
    const auto t = tanh(matvec(w, point) + b);
    CHECK(close(grad(model, point), vecmat(v[0] * (1 - t * t), w)));
    CHECK(close(hessian(model, point), einsum<"h,hi,hj->ij">(v[0] * -2 * t * (1 - t * t), w, w)));
    CHECK(close(jvp(model, point, along), matvec(jacobian(model, point), along)));

    const auto pullback = trace<T<2>>([](auto x) {
        const auto [state, input] = derivative_vjp(model, x, {along}, T<1>{1});
        return std::tuple{std::get<0>(state), input};
    });
    const auto [weight, input] = compile(pullback)(point);
    CHECK(weight == get<0>(derivative_vjp(model, point, {along}, T<1>{1}).state));
    CHECK(close(input, hvp(model, point, along)));
}

TEST_CASE("derivatives in a model's state") {
    const auto output = [](auto u) { return u(point); };
    const M::State slope = grad(output, model);
    CHECK(get<0>(slope) == get<0>(vjp(model, point, T<1>{1}).state));
    CHECK(get<3>(vjp(output, model, T<1>{3})) == T<1>{3});
    CHECK(std::get<2>(jacobian(output, model))[0] == get<2>(slope));

    // The output is linear in the last layer, so its square has that Hessian there.
    const M::State direction{T<3, 2>{}, T<3>{}, T<1, 3>{{1, 2, 3}}, T<1>{4}};
    const auto change = sum(get<2>(slope) * get<2>(direction)) + 4;
    CHECK(close(jvp(output, model, direction), change));
    CHECK(close(get<2>(hvp([](auto u) { return square(u(point)); }, model, direction)), 2 * change * get<2>(slope)));
}

TEST_CASE("a traced model has derivatives at a fixed point") {
    const auto [value, slope] = value_and_grad([](auto u) { return derivative(u, point, {along, along}); }, model);
    CHECK(value == derivative(model, point, {along, along}));
    CHECK(close(get<0>(slope), get<0>(derivative_vjp(model, point, {along, along}, T<1>{1}).state)));
    const auto pulled = [](auto u) { return dot(derivative_vjp(u, point, {along}, T<1>{1}), along); };
    CHECK(close(get<0>(grad(pulled, model)), get<0>(slope)));
}

TEST_CASE("repeated directions grow the graph polynomially") {
    const auto everything = [](auto x) {
        const auto h = invoke_primitive<prim::Standardize::with(1)>(softmax(tanh(x) * sin(x)));
        return gelu(h) / sqrt(2 + x) + log(softplus(x)) * inv(sigmoid(h));
    };
    const auto nodes = [&](std::size_t count, const T<2>& other) {
        std::vector<T<2>> directions;
        for (std::size_t i = 0; i < count; ++i) directions.push_back(i % 2 == 0 ? along : other);
        const auto graph = trace<T<2>>([&](auto x) { return derivative(everything, x, directions); });
        return graph.program().nodes.size();
    };
    // Doubling n multiplies a cubic by at most 8 and a quartic by 16. It would multiply 2^n by 256 and by 32.
    CHECK(nodes(16, along) < 8 * nodes(8, along));
    CHECK(nodes(10, point) < 16 * nodes(5, point));
}

TEST_CASE("a high derivative has the right value") {
    // The n-th derivative of x / (1 + x) at 1 is -(-1)^n n! / 2^(n + 1).
    const std::vector directions(15, T<>{1});
    CHECK(derivative([](auto x) { return x / (1 + x); }, T<>{1}, directions).item() == 1307674368000.0 / 65536);
}

TEST_CASE("any real element type, and several in one function") {
    const auto f = [](auto x) { return sum(x * x / (1 + x)); };
    using Exact = Tensor<Rational, 2>;
    CHECK(hessian(f, Exact{2, 4}) == Tensor<Rational, 2, 2>{{Rational{2, 27}, 0}, {0, Rational{2, 125}}});
    CHECK(derivative(f, Exact{2, 4}, std::vector(3, Exact{1, 0})).item() == Rational{-2, 27});
    CHECK(grad(f, Tensor<Binary16, 2>{1, 3}) == Tensor<Binary16, 2>{0.75, 0.9375});

    const auto [value, slope] = value_and_grad([](auto x) { return square(cast<float>(x)); }, T<>{0.1});
    CHECK(value.item() == 0.1F * 0.1F);
    CHECK(slope.item() == double{0.2F});
    const auto larger = [](auto x) { return select(greater(x, 1), x * x, x); };
    CHECK(jacobian(larger, along) == T<2, 2>{{1, 0}, {0, 4}});
}

TEST_CASE("a gradient visits work that several derivatives share once") {
    const auto products = [](const auto& objective) {
        const Builder builder;
        std::vector<Value> state;
        for (const Array& array : model.state().arrays()) state.push_back(builder.input(array.type()));
        const auto loss = objective(M::Traced{model.net(), state.data()}, VarLike<T<2>>{builder.input(T<2>::type)});
        std::vector<Value> results = gradients(loss.value(), state);
        results.push_back(loss.value());
        return count_products(builder.finish(results));
    };
    // Through the first layer go the point and the direction, and through the second three orders. Each product has
    // one more for its weights, and in the second layer another for its input.
    CHECK(products([](auto u, auto x) {
              return u(x) * derivative(u, x, {along}) + derivative(u, x, {along, along});
          }) == 2 * 2 + 3 * 3);
}

TEST_CASE("large work runs on a Plan, with the interpreter's bits") {
    using Large = Tensor<float, 64, 64>;
    const auto energy = [](auto x) { return sum(tanh(matmul(x, x))); };
    const auto x = init::uniform<Large>(1, -0.2, 0.2);
    const auto graph = gradient(trace<Large>(energy));
    CHECK(autograd::detail::is_worth_compiling(graph.program()));
    CHECK_FALSE(autograd::detail::is_worth_compiling(lower(model).program()));
    CHECK(grad(energy, x) == ir::Interpreter<float>{Policy::checked_cpu()}.eval(graph, x));
}

TEST_CASE("a gradient's bits do not depend on the order in which operands were traced") {
    using X = Tensor<float, 100>;
    const auto slope = [](std::array<std::size_t, 3> order) {
        const auto function = [&](auto x) {
            std::array parts{x, x, x};
            for (const std::size_t i : order) parts[i] = i == 0 ? sin(x) : i == 1 ? exp(x) : tanh(x);
            return sum(parts[0] + parts[1] + parts[2]);
        };
        return autograd::grad(function, init::uniform<X>(1));
    };
    CHECK(slope({0, 1, 2}) == slope({2, 1, 0}));
    CHECK(slope({0, 1, 2}) == slope({2, 0, 1}));
}
