// Linear bounds against exact arithmetic, shuffled executions and gradient attacks.
#include "tenon/verify/crown.hpp"

#include "support/checks.hpp"
#include "support/graphs.hpp"
#include "support/oracles.hpp"
#include "tenon/autograd/transform.hpp"
#include "tenon/tensor.hpp"

using namespace tenon;
using test::Contains;
using One = Tensor<float, 1>;

namespace {

/// Projected sign-gradient steps towards the least or the greatest value of one output.
Array attack(const Program& program, const verify::Ends& region, test::Random& random) {
    const Builder builder;
    const std::array x{builder.input(test::input_type(program))};
    const Value y = ir::call(program, builder, x)[0];
    const Value one = dyn::slice(dyn::reshape(y, {y.dims().size()}), 0, random.below(y.dims().size()), 1);
    const Value slope = autograd::gradients(random.chance(0.5) ? one : -one, x)[0];
    const Value lower = builder.constant(region.lower);
    const Value upper = builder.constant(region.upper);
    const Value moved = x[0] + (upper - lower) * 0.2 * (less_mask(0, slope) - less_mask(slope, 0));
    const Program step = builder.finish(std::array{min(max(moved, lower), upper)});
    Array point = test::random_point(random, region);
    for (int i = 0; i < 6; ++i) point = test::interpret(step, {point});
    return point;
}

struct Tally {
    std::size_t checked = 0;
    std::size_t tighter = 0;
};

void check_bounds(const Program& program, test::Random& random, bool awkward, Tally& tally) {
    // Relaxations matter on wide regions, so a narrow one gets two more chances.
    verify::Ends region = test::random_region(random, test::input_type(program).dims, awkward);
    for (int draw = 0; draw < 2 && *region.upper.data<float>() - *region.lower.data<float>() < 1e-5F; ++draw) {
        region = test::random_region(random, region.lower.dims(), awkward);
    }
    const std::vector<std::string> targets = backend::simd_targets();
    const verify::CrownPlan::Options options{
        .iterations = random.chance(0.5) ? 0U : 6U,
        .backend = {.threads = random.between(1, 2), .simd = targets[random.below(targets.size())]}};
    verify::Ends intervals;
    try {
        intervals = verify::IntervalPlan{program, {}}(region);
    } catch (const Error& error) {
        REQUIRE(doctest::String{error.what()} == Contains("no finite bound"));
        return;
    }
    INFO(ir::to_text(program));
    verify::CrownPlan plan{program, options};
    const verify::Ends bounds = plan(region);
    REQUIRE((test::within(bounds.lower, intervals) && test::within(bounds.upper, intervals)));
    const Array weights = random.array({dtype_of<float>, {2, bounds.lower.size()}});
    const verify::Ends combined = plan(region, weights);
    ++tally.checked;
    tally.tighter +=
        test::same_bits(bounds.lower, intervals.lower) && test::same_bits(bounds.upper, intervals.upper) ? 0U : 1U;

    const NodeId output = program.outputs[0];
    for (int trial = 0; trial < 4; ++trial) {
        const Array x = trial < 2 ? attack(program, region, random) : test::random_point(random, region);
        const test::ExactRun exact{program, {x}};
        REQUIRE(exact.within(output, bounds));
        REQUIRE(exact.combination_within(output, weights, combined));
        REQUIRE(test::within(test::interpret(program, {x}, Policy::checked_cpu()), bounds));
        for (int order = 0; order < 2; ++order)
            REQUIRE(test::within(test::shuffled_run(program, x, random)[output], bounds));
    }
}

/// A random graph minus a linear function of its input, so that the bounds rest on the slopes and not on the range.
Program tilted(const Program& program, test::Random& random) {
    const Builder builder;
    const Value x = builder.input(test::input_type(program));
    const Value y = ir::call(program, builder, std::array{x})[0];
    const Value flat = dyn::reshape(x, {x.dims().size()});
    if (x.dims() == y.dims()) return builder.finish(std::array{y - x * builder.constant(random.array(x.type())) * 0.5});
    const Value weights = builder.constant(random.array({x.dtype(), {x.dims().size(), y.dims().size()}}));
    return builder.finish(std::array{y - dyn::reshape(dyn::matmul(flat, weights * 0.1), y.dims())});
}

template <class X>
auto crown_at(const auto& function, const X& lower, const X& upper) {
    return verify::crown(trace<X>(function), verify::Box{lower, upper});
}

}  // namespace

TEST_CASE("each primitive's relaxation") {
    for (const std::string_view name : test::primitive_names()) {
        if (name == "step_down") continue;  // it occurs only in the graphs of bounds
        CAPTURE(std::string{name});
        Tally tally;
        for (std::uint64_t seed = 0; seed < 24; ++seed) {
            CAPTURE(seed);
            test::Random random{seed};
            const bool awkward = seed % 3 == 2;
            check_bounds(
                tilted(test::random_graph(random, {.steps = 1, .longest_axis = 4, .awkward = awkward, .only = name}),
                       random),
                random, awkward, tally);
        }
        CHECK(tally.checked >= 4);
    }
}

TEST_CASE("random graphs") {
    Tally tally;
    for (std::uint64_t seed = 0; seed < 350; ++seed) {
        CAPTURE(seed);
        test::Random random{seed};
        const bool awkward = seed % 3 == 2;
        const Program program = test::random_graph(
            random, {.longest_axis = 4, .awkward = awkward, .never = {"step_down"}, .conversions = seed >= 300});
        check_bounds(seed % 2 == 0 ? program : tilted(program, random), random, awkward, tally);
    }
    CHECK(tally.checked > 150);
    CHECK(tally.tighter > 60);
}

TEST_CASE("linear relaxation keeps what intervals lose, and optimised slopes keep more") {
    CHECK(crown_at([](auto x) { return x - 0.5F * x; }, One{0}, One{1}).lower[0] > -1e-5F);
    const auto hinge = trace<One>([](auto x) { return relu(x) - 0.5F * x; });
    CHECK(verify::crown(hinge, verify::Box{One{-1}, One{2}}).lower[0] == doctest::Approx(-0.5).epsilon(1e-4));
    CHECK(verify::alpha_crown(hinge, verify::Box{One{-1}, One{2}}).lower[0] > -0.02F);

    using Row = Tensor<float, 3>;
    const auto near_linear = [](auto function, Row slopes) {
        const auto bounds = crown_at([&](auto x) { return sum(function(x) * Row{1, 0, 0} - x * slopes); },
                                     Row{0.99F, -0.01F, -1.01F}, Row{1.01F, 0.01F, -0.99F});
        return bounds.upper.item() - bounds.lower.item();
    };
    CHECK(near_linear([](auto x) { return softmax(x); }, {0.2227F, -0.1628F, -0.0599F}) < 2e-3F);
    CHECK(near_linear([](auto x) { return tanh(x) * sin(x) / (x + 2); }, {0.1838F, 0, 0}) < 2e-3F);
}

TEST_CASE("balls, inner nodes and many regions") {
    using Pair = Tensor<float, 2>;
    const Tensor<float, 2, 1> w{{3}, {4}};
    const auto graph = trace<Pair>([&](auto x) { return relu(matmul(x, w)) + 1; });
    for (const auto& method : {verify::crown, verify::alpha_crown}) {
        const auto bounds = method(graph, verify::L2Ball{Pair{1, 1}, 1.0});
        CHECK(bounds.contains(One{3}));
        CHECK(bounds.contains(One{13}));
        CHECK(bounds.upper[0] - bounds.lower[0] < 10.001F);  // over the box it is 14
    }
    const auto both =
        verify::crown(graph, std::vector{verify::Box{Pair{0, 0}, Pair{1, 0}}, verify::Box{Pair{-2, -2}, Pair{-1, -1}}});
    CHECK(both[0].upper[0] == doctest::Approx(4));
    CHECK(both[1].upper[0] == doctest::Approx(1));
    const verify::Ends inner =
        verify::CrownPlan{graph.program(), {.node = 2}}({Pair{-2, -2}.array(), Pair{-1, -1}.array()});
    CHECK(inner.as<One>().lower[0] == doctest::Approx(-14));
    CHECK_THROWS_WITH((void)verify::crown(graph, verify::L2Ball{Pair{1, 1}, -1.0}), Contains("not negative"));
}

TEST_CASE("no point of a ball leaves its bounds") {
    for (std::uint64_t seed = 0; seed < 60; ++seed) {
        CAPTURE(seed);
        test::Random random{seed};
        const Program program = test::random_graph(
            random, {.steps = 4, .never = {"step_down", "log", "sqrt", "inv", "div", "exp", "standardize"}});
        const Array centre = random.array(test::input_type(program));
        const verify::Ends bounds =
            verify::CrownPlan{program, {.iterations = seed % 2 * 5, .balls = true}}(centre, 0.5);
        for (int trial = 0; trial < 10; ++trial) {
            const Builder builder;
            const Value direction = builder.input(centre.type());
            const Program onto_sphere = builder.finish(
                std::array{builder.constant(centre) + direction * (0.4999 / sqrt(dyn::sum(square(direction))))});
            REQUIRE(test::within(
                test::interpret(program, {test::interpret(onto_sphere, {random.array(centre.type())})}), bounds));
        }
    }
}

TEST_CASE("where the obvious rule is wrong") {
    SUBCASE("a product and its bias are one sum") {
        using Wide = Tensor<float, 1024>;
        const auto bounds = crown_at([](auto x) { return matmul(x, Tensor<float, 1024, 1>::ones()) + 0x1p24F; },
                                     Wide::full(0x1p-8F), Wide::full(0x1p-8F));
        CHECK((bounds.contains(One{0x1p24F}) && bounds.contains(One{0x1p24F + 4})));
    }
    SUBCASE("two passes of a layer norm stay near the root of n") {
        using Pair = Tensor<float, 2>;
        const auto graph = trace<Pair>([](auto x) { return invoke_primitive<prim::Standardize::with(1e-5)>(x); });
        const Pair far{1e6F, 1e6F + 0.0625F};
        const auto bounds = verify::crown(graph, verify::Box{far, far});
        const Pair computed = Pair::from(test::interpret(graph.program(), {far.array()}));
        CHECK(amax(abs(computed)).item() > 1.4F);
        CHECK(bounds.contains(computed));
        CHECK(amax(bounds.upper).item() < 1.4143F);
    }
    SUBCASE("a coefficient underflows") {
        const Tensor<float, 1, 1> tiny{{0x1p-80F}};
        const auto bounds =
            crown_at([&](auto x) { return matmul(matmul(x, tiny), tiny); }, One{0x1p99F}, One{0x1p100F});
        CHECK((bounds.contains(One{0x1p-61F}) && bounds.contains(One{0x1p-60F})));
    }
    SUBCASE("other sigmoids and tanhs are covered") {
        CHECK(crown_at([](auto x) { return sigmoid(x); }, One{-18}, One{-18}).contains(One{0}));
        CHECK(crown_at([](auto x) { return tanh(x); }, One{8}, One{9}).contains(One{1.0000002F}));
    }
    SUBCASE("rounding takes a whole jump") {
        const auto bounds = crown_at([](auto x) { return less_mask(0, (x + 0x1p-30F) - 1); }, One{1}, One{1});
        CHECK((bounds.contains(One{0}) && bounds.contains(One{1})));
    }
    SUBCASE("a NaN proves nothing") {
        CHECK_THROWS_WITH((void)crown_at([](auto x) { return x * 2e38F - x * 2e38F; }, One{2}, One{3}),
                          Contains("overflow"));
    }
}
