// Interval bounds against exact arithmetic, Plans, and executions in shuffled orders.
#include "support/checks.hpp"
#include "support/graphs.hpp"
#include "support/oracles.hpp"
#include "tenon/ops/functions.hpp"
#include "tenon/verify/ibp.hpp"

using namespace tenon;

namespace {

/// Returns false if the bounds are refused.
bool check_bounds(const Program& program, test::Random& random, bool awkward) {
    const verify::Ends region = test::random_region(random, test::input_type(program).dims, awkward);
    verify::Ends bounds;
    try {
        bounds = verify::IntervalPlan{program, {}}(region);
    } catch (const Error& error) {
        REQUIRE(doctest::String{error.what()} == test::Contains("no finite bound"));
        return false;
    }
    INFO(ir::to_text(program));
    const NodeId output = program.outputs[0];
    for (int trial = 0; trial < 4; ++trial) {
        const Array x = test::random_point(random, region);
        REQUIRE(test::ExactRun{program, {x}}.within(output, bounds));
        REQUIRE(test::within(test::interpret(program, {x}, Policy::checked_cpu()), bounds));
        for (int order = 0; order < 3; ++order)
            REQUIRE(test::within(test::shuffled_run(program, x, random)[output], bounds));
    }
    return true;
}

}  // namespace

TEST_CASE("each primitive's interval rule") {
    for (const std::string_view name : test::primitive_names()) {
        if (name == "step_down") continue;  // it occurs only in the graphs of bounds
        CAPTURE(std::string{name});
        std::size_t checked = 0;
        for (std::uint64_t seed = 0; seed < 60; ++seed) {
            CAPTURE(seed);
            test::Random random{seed};
            const bool awkward = seed % 2 == 1;
            checked += check_bounds(test::random_graph(random, {.steps = 1, .awkward = awkward, .only = name}), random,
                                    awkward)
                           ? 1U
                           : 0U;
        }
        CHECK(checked >= 10);
    }
}

TEST_CASE("random graphs") {
    std::size_t checked = 0;
    for (std::uint64_t seed = 0; seed < 800; ++seed) {
        CAPTURE(seed);
        test::Random random{seed};
        const bool awkward = seed % 2 == 1;
        checked +=
            check_bounds(test::random_graph(random, {.awkward = awkward, .never = {"step_down"}}), random, awkward)
                ? 1U
                : 0U;
    }
    CHECK(checked > 500);
}

TEST_CASE("combinations of the outputs of an affine layer") {
    for (std::uint64_t seed = 0; seed < 300; ++seed) {
        CAPTURE(seed);
        test::Random random{seed};
        const bool awkward = seed % 2 == 1;
        const auto draw = [&](const Dims& dims) { return random.array({dtype_of<float>, dims}, awkward); };
        const std::size_t k = random.between(1, 12);
        const Builder builder;
        const Value h = relu(builder.input({dtype_of<float>, {k}}));
        const Value product = seed % 3 == 0 ? dyn::matmul(h, builder.constant(draw({k, 3})))
                                            : dyn::matmul_transposed(h, builder.constant(draw({3, k})));
        const Value bias = seed % 7 == 0 ? dyn::matmul(h, builder.constant(draw({k, 3}))) : builder.constant(draw({3}));
        const Program program = builder.finish(std::array{seed % 5 == 0   ? product
                                                          : seed % 5 == 1 ? bias + product
                                                                          : product + bias});

        const Array weights = draw({2, 3});
        const verify::Ends region = test::random_region(random, {k}, awkward);
        const verify::Ends bounds = verify::IntervalPlan{program, {.combinations = 2}}(region, weights);
        const Builder other;
        const Program identity = other.finish(std::array{other.input({dtype_of<float>, {3}})});
        for (int trial = 0; trial < 6; ++trial) {
            const Array x = test::random_point(random, region);
            REQUIRE(test::ExactRun{program, {x}}.combination_within(program.outputs[0], weights, bounds));
            REQUIRE(test::ExactRun{identity, {test::shuffled_run(program, x, random).back()}}.combination_within(
                0, weights, bounds));
        }
    }
}
