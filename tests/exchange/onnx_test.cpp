// Typed loading, the trap cases, and graphs that go out and come back.
#include "tenon/exchange/onnx.hpp"

#include "support/checks.hpp"
#include "support/graphs.hpp"
#include "support/oracles.hpp"
#include "tenon/backend/plan.hpp"
#include "tenon/files/npy.hpp"
#include "tenon/tensor.hpp"
#include "tenon/verify/crown.hpp"

using namespace tenon;
using test::Contains;

namespace {

bool close(const Array& a, const Array& b) {
    return a.type() == b.type() &&
           std::equal(a.data<float>(), a.data<float>() + a.size(), b.data<float>(),
                      [](float x, float y) { return std::abs(x - y) <= 1e-4F * (1 + std::abs(y)); });
}

}  // namespace

TEST_CASE("a typed graph is saved, and loaded with its shapes checked") {
    using Pair = Tensor<float, 2>;
    onnx::save(trace<Pair>([](auto x) { return sum(relu(x) * Pair{2, 3}); }), test::scratch("sum.onnx"));
    CHECK(compile(onnx::load<Tensor<float>(Pair)>(test::scratch("sum.onnx")))(Pair{-1, 2}).item() == 6);
    CHECK_THROWS_WITH((void)onnx::load<Tensor<float>(Tensor<float, 3>)>(test::scratch("sum.onnx")),
                      Contains("input 'input': its shape is [2], not [3]"));
    CHECK_THROWS_WITH((void)onnx::load<Pair(Pair)>(test::scratch("sum.onnx")),
                      Contains("output 0 is float32[], but float32[2]"));
    CHECK_THROWS_WITH((void)onnx::read(test::scratch_file("text.onnx", "hello")), Contains("not an ONNX model"));
}

TEST_CASE("the traps' values, run and bounded" * doctest::skip(!test::has_shared_data("traps"))) {
    for (const std::string name : {"max_pool_padding", "softmax_opset_11", "scaled_gemm"}) {
        CAPTURE(name);
        const std::string stem = test::shared_data("traps/" + name);
        const Program program = onnx::read(stem + ".onnx");
        const Array x = files::read_npy(stem + ".x.npy");
        const Array y = files::read_npy(stem + ".y.npy");
        CHECK(close(backend::Executable{program}.run(std::array{x.block().get()})[0], y));
        for (const verify::Ends& bounds :
             {verify::IntervalPlan{program, {}}({x, x}), verify::CrownPlan{program, {.iterations = 3}}({x, x})}) {
            CHECK((test::within(y, bounds) && close(bounds.lower, y) && close(bounds.upper, y)));
        }
    }
}

// runtime_test.py gives these files to ONNX Runtime, with the folder in TENON_EXPORTS.
TEST_CASE("random graphs come back the same") {
    const char* folder = std::getenv("TENON_EXPORTS");  // NOLINT(concurrency-mt-unsafe)
    std::size_t written = 0;
    for (std::uint64_t seed = 0; seed < 200; ++seed) {
        CAPTURE(seed);
        test::Random random{seed};
        const Program program = test::random_graph(random, {.never = {"step_down", "noise", "scatter", "overlap"}});
        const std::string stem =
            (folder != nullptr ? std::string{folder} + "/" : test::scratch("")) + std::to_string(seed);
        const Array x = random.array(test::input_type(program));
        verify::Ends bounds;
        try {
            bounds = verify::IntervalPlan{program, {}}({x, x});
            onnx::write(program, stem + ".onnx");
        } catch (const Error& error) {
            REQUIRE((doctest::String{error.what()} == Contains("no finite bound") ||
                     doctest::String{error.what()} == Contains("no ONNX form")));
            continue;
        }
        INFO(ir::to_text(program));
        REQUIRE(close(test::interpret(onnx::read(stem + ".onnx"), {x}), test::interpret(program, {x})));
        for (const auto& [name, array] :
             {std::pair{".x.npy", x}, {".lower.npy", bounds.lower}, {".upper.npy", bounds.upper}}) {
            if (folder != nullptr) files::write_npy(stem + name, array);
        }
        ++written;
    }
    CHECK(written > 120);
}
