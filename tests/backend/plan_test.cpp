// A Plan gives the interpreter's bits on every instruction set and thread count.
#include "tenon/backend/plan.hpp"

#include "support/checks.hpp"
#include "support/graphs.hpp"
#include "tenon/autograd/transform.hpp"
#include "tenon/ir/interpreter.hpp"
#include "tenon/tensor.hpp"

using namespace tenon;
using backend::Profile;

namespace {

void require_agreement(const Program& program, const std::vector<Array>& arguments,
                       const Profile& profile = Profile::checked_cpu()) {
    const std::vector<Array> expected =
        ir::evaluate(program, *ir::builtin_arithmetic(arguments[0].dtype()), profile, arguments);
    std::vector<const void*> addresses;
    for (const Array& argument : arguments) addresses.push_back(argument.block().get());
    for (const std::string& simd : backend::simd_targets()) {
        for (const std::size_t threads : {1U, 2U, 3U}) {
            backend::Executable executable{program, {profile, threads, simd}};
            executable.run(addresses);  // a second call meets a used arena
            const std::span<const Array> results = executable.run(addresses);
            for (std::size_t i = 0; i < results.size(); ++i) {
                REQUIRE_MESSAGE(test::same_bits(results[i], expected[program.outputs[i]]), executable.summary(), "\n",
                                ir::to_text(program));
            }
        }
    }
}

/// The graph that also returns its own pullback.
Program with_pullback(const Program& program) {
    const Builder builder;
    const std::array x{builder.input(test::input_type(program))};
    const std::vector<Value> y = ir::call(program, builder, x);
    return builder.finish(std::array{y[0], autograd::pull_back(y, y, x)[0], y[0], x[0]});
}

}  // namespace

TEST_CASE("each primitive agrees") {
    for (const std::string_view name : test::primitive_names()) {
        for (std::uint64_t seed = 0; seed < 8; ++seed) {
            CAPTURE(seed);
            test::Random random{seed};
            const DType dtype = seed % 2 == 0 ? dtype_of<float> : dtype_of<double>;
            const Program program =
                test::random_graph(random, {.dtype = dtype, .steps = 1, .longest_axis = 40, .only = name});
            require_agreement(program, {random.array(test::input_type(program), seed % 4 < 2)});
        }
    }
}

TEST_CASE("random graphs and their pullbacks agree") {
    for (std::uint64_t seed = 0; seed < 400; ++seed) {
        CAPTURE(seed);
        test::Random random{seed};
        const DType dtype = seed % 4 == 3 ? dtype_of<double> : dtype_of<float>;
        const Program program =
            test::random_graph(random, {.dtype = dtype, .steps = 10, .longest_axis = seed % 10 == 0 ? 70U : 9U});
        require_agreement(with_pullback(program), {random.array(test::input_type(program))},
                          seed % 16 == 1 ? Profile::reference() : Profile::checked_cpu());
    }
}

TEST_CASE("products and sums agree across blocks, panels and tails") {
    test::Random random{1};
    for (const Dims& size : {Dims{1, 700, 130}, Dims{50, 513, 67}, Dims{131, 37, 1100}, Dims{3, 9000, 1},
                             Dims{600, 5, 3}, Dims{2, 0, 3}}) {
        const Builder builder;
        const std::vector arguments{random.array({dtype_of<float>, {size[0], size[1]}}),
                                    random.array({dtype_of<float>, {size[2], size[1]}})};
        const Value a = builder.input(arguments[0].type());
        const Value b = builder.input(arguments[1].type());
        const Value y = relu(dyn::matmul_transposed(a, b) + dyn::broadcast_to(dyn::sum(b, 1, 2), {size[0], size[2]}));
        require_agreement(builder.finish(std::array{y, dyn::matmul(dyn::transpose(y), a), dyn::sum(a, 0, 1),
                                                    dyn::amax(y), dyn::sum(b)}),
                          arguments);
    }
}

TEST_CASE("an update in place sees only the old values") {
    const Builder builder;
    test::Random random{1};
    const Type type{dtype_of<float>, {70, 70}};
    const std::array in{builder.input(type), builder.input(type), builder.input(type), builder.input(type)};
    const Value scaled = in[3] * 2;
    const Program program = builder.finish(
        std::array{dyn::transpose(in[0]) + 1, dyn::matmul(in[1], in[1]) + in[2], in[1], scaled, scaled + in[3]});
    std::vector state{random.array(type), random.array(type), random.array(type), random.array(type)};
    const std::vector<Array> expected = ir::evaluate(program, ir::arithmetic<float>(), Policy::checked_cpu(), state);
    state.push_back(random.array(type));

    std::vector<Array> copies;
    std::vector<void*> addresses;
    for (const Array& array : state) {
        copies.push_back(Array::build<float>(type.dims, [&](float* out) {
            addresses.push_back(std::copy_n(array.data<float>(), array.size(), out) - array.size());
        }));
    }
    const std::vector<backend::Update> updates{{0, 0}, {1, 1}, {2, 2}, {3, 3}};
    backend::Executable{program, {}, updates}.run(std::span{addresses}.first(4), addresses);
    for (std::size_t i = 0; i < copies.size(); ++i) CHECK(test::same_bits(copies[i], expected[program.outputs[i]]));
}

TEST_CASE("a Plan fuses, reports its kernels, and never overwrites a result that is still held") {
    using Wide = Tensor<float, 2000>;
    const auto w = init::uniform<Tensor<float, 3, 2000>>(1);
    auto plan = compile(trace<Tensor<float, 3>>([&](auto x) { return relu(matmul(x, w) + 1); }),
                        {.threads = 1, .simd = "portable"});
    CHECK(plan.summary() == "checked_cpu on portable, 1 thread: 2 cpu.map, 1 cpu.product, 1 cpu.view in 1 steps");
    CHECK(plan.audit()[0] == backend::AuditRow{2, "matmul", "cpu.product", "blocks of 256", true});
    const std::array<Wide, 3> held{plan({0, 0, 0}), plan({1, 0, 0}), plan({0, 1, 0})};
    CHECK(held == std::array<Wide, 3>{Wide::ones(), w[0] + 1, w[1] + 1});
}

TEST_CASE("an unknown instruction set is refused") {
    CHECK_THROWS_WITH((void)compile(trace<Tensor<float>>([](auto x) { return x; }), {.simd = "mmx"}),
                      test::Contains("portable"));
}
