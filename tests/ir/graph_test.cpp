// Tracing, validation, printing and batching.
#include "support/checks.hpp"
#include "support/graphs.hpp"
#include "tenon/ir/interpreter.hpp"
#include "tenon/tensor.hpp"

using namespace tenon;
using test::Contains;

using Pair = Tensor<float, 2>;

TEST_CASE("a traced graph prints its live nodes") {
    const auto graph = trace<Pair, Pair>([](auto x, auto y) {
        (void)exp(x);
        return sum(x * 0.5F - y);
    });
    CHECK(test::text(graph) ==
          "%0 = input : float32[2]\n"
          "%1 = input : float32[2]\n"
          "%2 = constant 0.5 : float32[]\n"
          "%3 = broadcast %2 : float32[2]\n"
          "%4 = mul %0 %3 : float32[2]\n"
          "%5 = sub %4 %1 : float32[2]\n"
          "%6 = sum(axes [0]) %5 : float32[]\n"
          "return %6\n");
}

TEST_CASE("graphs return several results, run in other types, and call each other") {
    const auto both = trace<Pair>([](auto x) { return std::tuple{x + 0x1p24F, x}; });
    const auto [moved, same] = ir::Interpreter<double>{}.eval(both, Pair{1, 2});
    CHECK(moved == Tensor<double, 2>{0x1p24 + 1, 0x1p24 + 2});
    CHECK(same == Tensor<double, 2>{1, 2});
    const auto outer = trace<Pair>([&](auto x) { return get<1>(both(-x)); });
    CHECK(ir::Interpreter<float>{}.eval(batch<2>(outer), Tensor<float, 2, 2>{{1, 2}, {3, 4}})[1] == Pair{-3, -4});
}

TEST_CASE("a stray Var is an error") {
    std::optional<Var<float, 2>> kept;
    (void)trace<Pair>([&](auto x) { return kept.emplace(x); });
    CHECK_THROWS_WITH((void)trace<Pair>([&](auto x) { return x + *kept; }), Contains("another trace"));
    CHECK_THROWS_WITH((void)trace<Pair>([&](auto /*x*/) { return *kept; }), Contains("another trace"));
    CHECK_THROWS_WITH((void)relu(*kept), Contains("had ended"));
}

TEST_CASE("the validator applies the same shape rules at run time") {
    using Product = Graph<Pair(Tensor<float, 3>, Tensor<float, 3, 2>)>;
    const Program good = trace<Tensor<float, 3>, Tensor<float, 3, 2>>(matmul).program();
    const auto with = [&](auto change) {
        Program program = good;
        change(program);
        return Product{program};
    };
    CHECK_THROWS_WITH(
        with([](Program& p) { p.nodes[0].type.dims = {4}; }),
        "node 2 ('matmul'): 'matmul' of float32[4] and float32[3, 2]: the inner dimensions differ: 4 and 3");
    CHECK_THROWS_WITH(with([](Program& p) { p.nodes[2].parents[0] = 2; }), Contains("does not come before"));
    CHECK_THROWS_WITH(with([](Program& p) { p.nodes[2].parents.pop_back(); }), Contains("takes 2 operands"));
    CHECK_THROWS_WITH(with([](Program& p) { p.outputs = {3}; }), Contains("does not have"));
    CHECK_THROWS_WITH(with([](Program& p) { p.outputs = {0}; }), Contains("output 0 is float32[3], but float32[2]"));
}

TEST_CASE("a batch gives each sample's own bits, and simplifying changes none") {
    for (std::uint64_t seed = 0; seed < 600; ++seed) {
        CAPTURE(seed);
        test::Random random{seed};
        const Program program = test::random_graph(random, {.never = {"batch_mean"}});
        const Type sample = test::input_type(program);
        const Array stack = random.array({sample.dtype, Dims{3} + sample.dims});
        const Program batched = ir::batch(program, 3);
        ir::validate(batched);
        const Array results = test::interpret(ir::simplify(batched), {stack}, Policy::checked_cpu());
        const auto row = [](const Array& all, std::size_t i) {
            return Array{{all.dtype(), all.dims().sub(1)}, {all.block(), all.data<float>() + i * all.dims().size(1)}};
        };
        for (std::size_t i = 0; i < 3; ++i)
            REQUIRE(test::same_bits(row(results, i), test::interpret(program, {row(stack, i)}, Policy::checked_cpu())));
    }
}
