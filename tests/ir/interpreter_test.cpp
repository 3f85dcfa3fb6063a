// The typed interpreter: element types, conversions, users' primitives, and relations between runs.
#include "support/checks.hpp"
#include "support/graphs.hpp"
#include "support/oracles.hpp"
#include "support/primitives.hpp"
#include "tenon/scalars.hpp"
#include "tenon/tenon.hpp"

using namespace tenon;
using test::Contains;

namespace {

using Triple = Tensor<float, 3>;

constexpr auto net = nn::Sequential{nn::Linear<2, 8>{}, nn::ReLU{}, nn::Linear<8, 1>{}};
constexpr auto cube = custom<test::Cube{}>;
constexpr auto rotate = custom<test::Rotate{{}, 1}>;

static_assert(cast<int>(Triple{-1.5F, 2.9F, 1e20F}) == Tensor<int, 3>{-1, 2, std::numeric_limits<int>::max()});
static_assert(argmax(Tensor<int, 2, 2>{{1, 7}, {7, 2}}).item() == 1);
static_assert(argmax<0>(Tensor<int, 2, 2>{{1, 7}, {7, 2}}) == Tensor<int, 2>{1, 0});
static_assert(less_equal(Triple{1, 2, 3}, 2) == Tensor<bool, 3>{true, true, false});
static_assert(select(greater(Triple{1, 2, 3}, 1), Triple{4, 5, 6}, 0) == Triple{0, 5, 6});
static_assert(!detail::Comparable<Triple, Tensor<float, 2>> && !detail::Comparable<Triple, Tensor<int, 3>>);
static_assert(!std::invocable<decltype(rotate), Tensor<float, 2, 2>>);

Array run_plan(const Program& program, const Array& x, const backend::Profile& profile) {
    return backend::Executable{program, {.profile = profile}}.run(std::array{x.block().get()})[0];
}

}  // namespace

TEST_CASE("software floats replay a Plan bit for bit") {
    for (std::uint64_t seed = 0; seed < 600; ++seed) {
        CAPTURE(seed);
        test::Random random{seed};
        const bool wide = seed % 4 == 3;
        const bool awkward = seed % 3 == 0;
        const DType dtype = wide ? dtype_of<double> : dtype_of<float>;
        const Program program = test::random_graph(
            random,
            {.dtype = dtype, .longest_axis = seed % 10 == 0 ? 20U : 5U, .awkward = awkward, .conversions = true});
        const Array x = random.array(test::input_type(program), awkward);
        const backend::Profile profile =
            seed % 5 == 0 ? backend::Profile::reference() : backend::Profile::checked_cpu();
        const Array soft = ir::evaluate(program, wide ? ir::arithmetic<Binary64>() : ir::arithmetic<Binary32>(),
                                        profile, std::array{x})[program.outputs[0]];
        INFO(ir::to_text(program));
        REQUIRE(test::same_bits(ir::builtin_arithmetic(dtype)->convert(soft), run_plan(program, x, profile)));
    }
}

TEST_CASE_TEMPLATE("a model runs and is differentiated in any real type", T, Binary16, Binary128, Rational) {
    const Tensor<double, 2> x{0.25, -0.75};
    const auto expected = nn::build<double, 2>(net, 2026);
    const auto model = nn::build<T, 2>(net, 2026);
    const double tolerance = std::same_as<T, Binary16> ? 2e-3 : 1e-15;
    CHECK(ir::within(tolerance)(model(cast<T>(x)).array(), expected(x).array()));
    CHECK(ir::within(tolerance)(ir::Interpreter<>{}.eval(autograd::gradient(lower(model)), cast<T>(x)).array(),
                                compile(autograd::gradient(lower(expected)))(x).array()));
}

TEST_CASE("a run in intervals holds the exact run") {
    const auto graph = lower(nn::build<float, 2>(net, 2026));
    const Tensor<Interval<float>, 2> box{Interval<float>{0, 0.5}, Interval<float>{-1, -0.5}};
    const Interval<float> y = ir::Interpreter<Interval<float>>{}.eval(graph, box).item();
    CHECK(y.contains(ir::Interpreter<Rational>{}.eval(graph, Tensor<float, 2>{0.25, -0.75}).item()));
    const auto bounds = verify::ibp(graph, verify::Box{Tensor<float, 2>{0, -1}, Tensor<float, 2>{0.5, -0.5}});
    CHECK(y.width() == doctest::Approx(bounds.upper[0] - bounds.lower[0]).epsilon(1e-4));
}

TEST_CASE_TEMPLATE("integers run in Plans and in the interpreter", T, std::int8_t, std::uint16_t, std::int64_t) {
    using X = Tensor<T, 2, 2>;
    const auto f = [](auto x) { return sum(matmul(x, x) - max(x, 3)); };
    const X x{{1, 2}, {3, 100}};
    CHECK(compile(trace<X>(f))(x).item() == static_cast<T>(7 + 202 + 303 + 10006 - 109));
    CHECK(ir::Interpreter<>{}.eval(trace<X>(f), x) == f(x));
}

TEST_CASE("comparisons, selection and argmax") {
    const auto f = [](auto x, auto y) {
        return std::tuple{not_equal(x, y), max(greater_equal(x, y), equal(x, 1)), select(less(x, y), x, -y), argmax(x),
                          select(less(x, y), 1, 2)};
    };
    const Triple x{1, NAN, 5};
    const Triple y{2, 2, 5};
    const std::tuple expected{Tensor<bool, 3>{true, true, false}, Tensor<bool, 3>{true, false, true}, Triple{1, -2, -5},
                              Tensor<int>{1}, Tensor<int, 3>{1, 2, 2}};
    const auto graph = trace<Triple, Triple>(f);
    CHECK((f(x, y) == expected));
    CHECK((compile(graph)(x, y) == expected));
    CHECK((ir::Interpreter<>{}.eval(graph, x, y) == expected));

    const auto folded = trace<Triple>([](auto v) { return select(less_equal(v, 0), -v, v); });
    CHECK(test::text(folded).find("bool") == std::string::npos);
    const auto labels = batch<2>(trace<Triple>([](auto v) { return cast<std::uint8_t>(argmax(v)); }));
    CHECK(compile(labels)(Tensor<float, 2, 3>{{1, 2, 3}, {4, 9, 9}}) == Tensor<std::uint8_t, 2>{2, 1});
}

TEST_CASE("a derivative passes through a cast between reals, and stops at an integer") {
    const auto f = [](auto x) { return cast<float>(sum(square(cast<double>(x)))) + sum(cast<float>(cast<int>(x))); };
    CHECK(compile(autograd::gradient(trace<Triple>(f)))(Triple{1, 2, 3}) == Triple{2, 4, 6});
}

TEST_CASE("each node has its own type, from a family that the caller chooses") {
    using Tiny = Binary<4, 3>;
    const auto graph = trace<Triple, Tensor<int>>([](auto x, auto n) {
        const auto narrow = cast<Tiny>(x);
        const auto y = cast<float>(narrow * narrow);
        return std::tuple{y, cast<std::int8_t>(n), y};
    });
    const Triple x{1.1F, 2, 1000};
    CHECK_THROWS_WITH((void)ir::Interpreter<>{}.eval(graph, x, Tensor<int>{1}),
                      "node 2 ('cast') is binary<4, 3>, which is not in the interpreter's family of types");
    CHECK_THROWS_WITH((void)compile(graph), Contains("which a Plan cannot run"));

    const auto run = ir::Interpreter<ir::Family<Tiny, ir::As<float, Binary32>>>{}.run(graph, x, Tensor<int>{200});
    CHECK(get<0>(run.result) == Tensor<Binary32, 3>{1.25, 4, INFINITY});
    CHECK(get<1>(run.result).item() == -56);
    CHECK(get<2>(run.result) == get<0>(run.result));
    CHECK(run.flags == Flags{.inexact = true, .overflow = true, .wrapped = true});
    CHECK(ir::Interpreter<Rational>{}.run(graph, x, Tensor<int>{1}).flags == Flags{});
}

TEST_CASE("an operation that a type lacks is refused before anything runs") {
    const auto graph = trace<Triple>([](auto x) { return exp(inv(x)); });
    CHECK_THROWS_WITH((void)ir::Interpreter<Rational>{}.eval(graph, Triple{}),
                      "node 2 ('exp') cannot be computed in rational");
    CHECK_THROWS_WITH((void)ir::Interpreter<Rational>{}.eval(trace<Triple>([](auto x) { return inv(x); }), Triple{}),
                      "node 1 ('inv'): a rational was divided by zero");
}

TEST_CASE("a user's primitive") {
    const auto graph = trace<Triple>([](auto x) { return rotate(cube(x)); });
    const Triple x{1, 2, 3};
    CHECK(rotate(cube(x)) == Triple{8, 27, 1});
    CHECK(compile(graph)(x) == Triple{8, 27, 1});
    CHECK(ir::Interpreter<double>{}.eval(graph, x) == Tensor<double, 3>{8, 27, 1});
    CHECK(compile(batch<2>(graph))(Tensor<float, 2, 3>{{0, 0, 0}, {1, 2, 3}})[1] == Triple{8, 27, 1});

    const auto total = trace<Triple>([](auto v) { return sum(cube(v)); });
    CHECK(ir::Interpreter<Rational>{}.eval(autograd::gradient(total), x) == Tensor<Rational, 3>{3, 12, 27});
    CHECK(verify::ibp(total, verify::Box{Triple{}, x}).upper.item() == doctest::Approx(36));

    CHECK_THROWS_WITH((void)ir::Interpreter<Rational>{}.eval(graph, x),
                      "node 2 ('rotate') cannot be computed in rational");
    CHECK_THROWS_WITH((void)verify::ibp(graph, verify::Box{x, x}),
                      Contains("node 2 ('rotate'): it has no interval rule"));
    CHECK_THROWS_WITH((void)autograd::gradient(trace<Triple>([](auto v) { return sum(rotate(v)); })),
                      Contains("node 1 ('rotate') has no derivative rule"));
}

TEST_CASE("invariants and relations stop at the first node that breaks them") {
    const auto graph = trace<Triple>([](auto x) { return std::tuple{sum(x * 2) * 0, x, cast<Binary16>(x)}; });
    const Triple x{0x1p24F, 1, -0x1p24F};
    const ir::Interpreter<Binary32> ieee;
    const ir::Interpreter<Rational> exact;

    const auto in_range = [](const ir::Execution& run) { return !run.flags().overflow; };
    CHECK(ir::run_induction(ir::Interpreter<>{}, graph, in_range, Triple{1, 2, 3}).holds());
    CHECK(ir::run_induction(ir::Interpreter<>{}, graph, in_range, x).first_failure.value().op == "cast");

    CHECK(ir::run_rel(ieee, exact, graph, ir::within(2), x).holds());
    CHECK(ir::run_rel(ieee, exact, graph, ir::within(1.99), x).first_failure.value().label == "node 4 ('sum')");
    const ir::ResultReport report = ir::eval_rel(ieee, exact, graph, ir::within(0), x);
    CHECK(report.first_failure.value().op == "sum");
    CHECK(std::ranges::count(report.results, true, &ir::ResultReport::Result::related) == 3);

    const Tensor<float, 2> point{1, 2};
    const auto with_seed = [&](std::uint64_t seed) { return ieee.start(lower(nn::build<float, 2>(net, seed)), point); };
    CHECK(ir::run_rel(with_seed(1), with_seed(2), ir::within(0)).first_failure.value().op == "parameter");
    CHECK_THROWS_WITH((void)ir::run_rel(with_seed(1), ieee.start(graph, x), ir::within(0)),
                      Contains("different graphs"));
    CHECK_FALSE(ir::within(1)(Triple{NAN, 0, 0}.array(), Triple{NAN, 0, 0}.array()));
    CHECK_THROWS_WITH((void)ir::within(-1), Contains("tolerance"));
}

TEST_CASE("interval bounds hold through integers and bools") {
    std::size_t checked = 0;
    for (std::uint64_t seed = 0; seed < 900; ++seed) {
        CAPTURE(seed);
        test::Random random{seed};
        const bool awkward = seed % 2 == 1;
        const std::string_view only = std::array{"", "cast", "argmax"}[seed % 3];
        const Program program = test::random_graph(random, {.steps = only.empty() ? 6U : 2U,
                                                            .awkward = awkward,
                                                            .only = only,
                                                            .never = {"step_down"},
                                                            .conversions = only.empty()});
        const verify::Ends region = test::random_region(random, test::input_type(program).dims, awkward);
        verify::Ends bounds;
        try {
            bounds = verify::IntervalPlan{program, {}}(region);
        } catch (const Error& error) {
            REQUIRE(doctest::String{error.what()} == Contains("no finite bound"));
            continue;
        }
        ++checked;
        INFO(ir::to_text(program));
        for (int trial = 0; trial < 3; ++trial) {
            const Array x = test::random_point(random, region);
            REQUIRE(test::ExactRun{program, {x}}.within(program.outputs[0], bounds));
            REQUIRE(test::within(test::shuffled_run(program, x, random)[program.outputs[0]], bounds));
        }
    }
    CHECK(checked > 750);
}

TEST_CASE("an uncertain index takes the hull of the rows that it can pick") {
    const auto label = trace<Triple>([](auto x) { return cast<float>(argmax(x)); });
    const auto bounds = verify::ibp(label, verify::Box{Triple{0, 2, 2.5}, Triple{1, 3, 4}});
    CHECK(bounds.lower.item() == 1);
    CHECK(bounds.upper.item() == 2);

    const Builder builder;
    const Value table = builder.constant(Tensor<float, 4>{-9, 5, 3, 9}.array());
    verify::IntervalPlan lookup{builder.finish(std::array{dyn::gather(table, builder.input({dtype_of<int>, {}}))}), {}};
    const verify::Ends hull = lookup({Tensor<float>{1}.array(), Tensor<float>{2}.array()});
    CHECK(*hull.lower.data<float>() == 3);
    CHECK(*hull.upper.data<float>() == 5);
    CHECK_THROWS_WITH((void)lookup({Tensor<float>{1}.array(), Tensor<float>{4}.array()}), Contains("'gather'"));
}
