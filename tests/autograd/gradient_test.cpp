// Derivative rules against finite differences.
#include "support/checks.hpp"
#include "support/graphs.hpp"
#include "tenon/autograd/functions.hpp"
#include "tenon/tensor.hpp"

using namespace tenon;

namespace {

/// Compares both modes with a central difference along a random direction. Returns false where the graph is not
/// finite or not smooth enough there for a difference to mean anything.
bool check_derivatives(const Program& program, test::Random& random) {
    const Builder builder;
    const std::array x{builder.input(test::input_type(program))};
    const std::array direction{builder.constant(random.array(x[0].type()))};
    const Value weights = builder.constant(random.array(program.nodes[program.outputs[0]].type));
    const auto f = [&](const Value& at) { return dyn::sum(ir::call(program, builder, std::array{at})[0] * weights); };
    const auto difference = [&](double h) {
        return (f(x[0] + h * direction[0]) - f(x[0] - h * direction[0])) / (2 * h);
    };
    const std::array y{f(x[0])};

    std::vector parts{difference(1e-5), difference(2e-5), y[0], autograd::push_forward(y, x, direction)[0],
                      dyn::sum(autograd::gradients(y[0], x)[0] * direction[0])};
    for (Value& part : parts) part = dyn::reshape(part, {1});
    const Array results =
        test::interpret(builder.finish(std::array{dyn::concat(parts, 0)}), {random.array(x[0].type())});
    const std::span value{results.data<double>(), results.size()};
    const double tolerance = 1e-6 * (1 + std::abs(value[0])) + 1e-9 * std::abs(value[2]);
    if (!std::ranges::all_of(value, [](double v) { return std::isfinite(v); }) ||
        std::abs(value[0] - value[1]) > tolerance)
        return false;
    INFO(ir::to_text(program));
    REQUIRE(std::abs(value[3] - value[0]) <= tolerance);
    REQUIRE(std::abs(value[4] - value[0]) <= tolerance);
    return true;
}

}  // namespace

TEST_CASE("each primitive's derivatives") {
    for (const std::string_view name : test::primitive_names()) {
        if (name == "detach") continue;
        CAPTURE(std::string{name});
        std::size_t checked = 0;
        for (std::uint64_t seed = 0; seed < 40; ++seed) {
            CAPTURE(seed);
            test::Random random{seed};
            checked += check_derivatives(
                           test::random_graph(random, {.dtype = dtype_of<double>, .steps = 1, .only = name}), random)
                           ? 1U
                           : 0U;
        }
        CHECK(checked >= 8);
    }
}

TEST_CASE("derivatives of random graphs, and of their gradients") {
    std::size_t checked = 0;
    for (std::uint64_t seed = 0; seed < 500; ++seed) {
        CAPTURE(seed);
        test::Random random{seed};
        const Program program = test::random_graph(random, {.dtype = dtype_of<double>, .never = {"detach"}});
        if (!check_derivatives(program, random)) continue;
        const Builder builder;
        const Value y = ir::call(program, builder, std::array{builder.input(test::input_type(program))})[0];
        checked +=
            check_derivatives(autograd::gradient(builder.finish(std::array{dyn::sum(square(y))})), random) ? 1U : 0U;
    }
    CHECK(checked > 300);
}

TEST_CASE("conventions at kinks, and nesting") {
    using T = Tensor<double, 3>;
    CHECK(autograd::grad([](auto x) { return sum(relu(x)); }, T{-1, 0, 1}) == T{0, 0, 1});
    CHECK(autograd::grad([](auto x) { return amax(x); }, T{2, 0, 2}) == T{0.5, 0, 0.5});
    CHECK(autograd::grad([](auto x) { return sum(x * detach(x)); }, T{1, 2, 3}) == T{1, 2, 3});
    // The inner derivative is in y alone, although y and x are the same point.
    const auto inner = [](auto x) { return sum(autograd::grad([&](auto y) { return sum(x * y); }, x)); };
    CHECK(autograd::grad(inner, T{1, 2, 3}) == T::ones());
    const auto slope = autograd::gradient(trace<T>([](auto x) { return sum(square(x)); }));
    CHECK(ir::Interpreter<double>{}.eval(slope, T{1, 2, 3}) == T{2, 4, 6});
}
