// A Plan gives the interpreter's bits on every instruction set and thread count.
#include "tenon/backend/plan.hpp"

#include "backend/cpu/schedule.hpp"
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
        // Eager threads share even the smallest steps.
        for (const auto& [threads, eager] : {std::pair{1U, false}, {2U, false}, {3U, false}, {2U, true}, {5U, true}}) {
            const std::size_t usual = backend::cpu::parallel_cycles;
            backend::cpu::parallel_cycles = eager ? 24 : usual;
            backend::Executable executable{program, {profile, threads, simd}};
            backend::cpu::parallel_cycles = usual;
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
    for (const Dims& size :
         {Dims{1, 700, 130}, Dims{50, 513, 67}, Dims{131, 37, 1100}, Dims{3, 9000, 1}, Dims{600, 5, 3},
          Dims{300, 128, 192}, Dims{1, 259, 37}, Dims{70, 300, 1}, Dims{2100, 40, 1}, Dims{2, 0, 3}}) {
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

TEST_CASE("convolutions, pooling and their derivatives agree in both layouts") {
    for (std::uint64_t seed = 0; seed < 40; ++seed) {
        CAPTURE(seed);
        test::Random random{seed};
        const auto slide = [&] {
            const std::size_t taps = random.between(1, 4);
            return Slide{taps, random.between(1, 2), random.between(1, 2), random.between(0, taps - 1),
                         random.between(0, 1)};
        };
        const auto channels = [&] {
            return std::array<std::size_t, 6>{1, 3, 8, 16, 21, 70}.at(random.between(0, seed % 8 == 0 ? 5 : 4));
        };
        const DType dtype = seed % 4 == 3 ? dtype_of<double> : dtype_of<float>;
        const Dims image{random.between(1, 4), channels(), random.between(9, 11), random.between(9, 11)};
        const Window window{slide(), slide()};
        const std::size_t groups = seed % 5 < 2 ? image[1] : 1;
        const std::vector arguments{
            random.array({dtype, image}),
            random.array(
                {dtype, {groups > 1 ? groups : channels(), image[1] / groups, window.rows.taps, window.columns.taps}})};
        const Builder builder;
        const std::array in{builder.input(arguments[0].type()), builder.input(arguments[1].type())};
        const Value x = seed % 2 == 0
                            ? in[0]
                            : dyn::permute(dyn::reshape(in[0], {image[0], image[2], image[3], image[1]}), {0, 3, 1, 2});
        const Value y = dyn::apply(prim::Conv{{}, prim::Conv::forward, window, groups, image[2], image[3]}, {x, in[1]});
        const Value biased =
            relu(y + dyn::broadcast_to(dyn::reshape(dyn::sum(in[1], 1, 4), {y.dims()[1], 1, 1}), y.dims()));
        const Slide pool{2, random.between(1, 2), 1, seed % 3 == 0 ? 1U : 0U, seed % 3 == 0 ? 1U : 0U};
        const Value taps = dyn::apply(
            prim::Windows{{{}, {pool, pool}, seed % 2 == 0 ? prim::Outside::nearest : prim::Outside::zero}}, {biased});
        const Value pooled = dyn::apply(prim::Amax{{{}, 2, 3}, prim::Amax::first_wins}, {taps});
        std::vector<Value> results = autograd::pull_back(std::array{pooled}, std::array{pooled}, in);
        results.insert(results.end(),
                       {dyn::sum(pooled, 2, 4), dyn::sum(pooled, 1, 2), dyn::concat(std::array{pooled, pooled}, 1)});
        require_agreement(builder.finish(results), arguments);
    }
}

TEST_CASE("a depthwise convolution agrees when its channels are cut into blocks") {
    test::Random random{8};
    const Slide slide{3, 1, 1, 1, 1};
    for (const std::size_t channels : {960U, 2048U}) {
        const std::vector arguments{random.array({dtype_of<float>, {1, channels, 5, 5}}),
                                    random.array({dtype_of<float>, {channels, 1, 3, 3}})};
        const Builder builder;
        const std::array in{builder.input(arguments[0].type()), builder.input(arguments[1].type())};
        const std::array y{dyn::apply(prim::Conv{{}, prim::Conv::forward, {slide, slide}, channels, 5, 5}, in)};
        require_agreement(builder.finish(autograd::pull_back(y, y, in)), arguments);
    }
}

TEST_CASE("slices of a batch agree through a run of steps") {
    test::Random random{2};
    for (const Dims& size : {Dims{96, 5, 48}, Dims{13, 24, 32}, Dims{402, 1, 37}, Dims{6, 50, 128}, Dims{48, 16, 20}}) {
        const Builder builder;
        const std::vector arguments{random.array({dtype_of<float>, size}),
                                    random.array({dtype_of<float>, {size[2], size[2]}})};
        const std::array in{builder.input(arguments[0].type()), builder.input(arguments[1].type())};
        const Value keys = tanh(dyn::matmul_transposed(dyn::apply(prim::Standardize::with(1e-5), {in[0]}), in[1]));
        const Value y = dyn::matmul(dyn::apply(prim::Softmax{}, {dyn::matmul_transposed(in[0], keys)}), keys) + in[0];
        require_agreement(builder.finish(autograd::pull_back(std::array{y}, std::array{y}, in)), arguments);
    }
}

TEST_CASE("sums of products and of squared deviations agree, along any axes") {
    test::Random random{5};
    for (const Dims& size : {Dims{1, 1, 90'000}, Dims{530, 3, 70}, Dims{7, 5, 37}, Dims{21, 1, 4100}}) {
        const std::vector arguments{random.array({dtype_of<float>, size}), random.array({dtype_of<float>, size})};
        for (const std::pair<unsigned, unsigned>& axes : {std::pair{0U, 1U}, {1U, 3U}, {2U, 3U}, {0U, 3U}}) {
            const std::size_t first = axes.first;
            const std::size_t last = axes.second;
            const Builder builder;
            const Value x = builder.input(arguments[0].type());
            const Value y = builder.input(arguments[1].type());
            const auto sum = [&](const Value& terms) { return dyn::sum(terms, first, last); };
            const auto centred = [&](const Value& z) {
                return z - dyn::spread(dyn::amax(z, first, last), first, last, z.dims());
            };
            const Value turned = dyn::permute(dyn::reshape(y, {size[2], size[1], size[0]}), {2, 1, 0});
            const Value kept = centred(y);
            require_agreement(
                builder.finish(std::array{sum(x * y), sum(square(x)), sum(turned * x), sum((x + 1) * (y + 2)),
                                          sum(x * 3), sum(square(centred(x))), sum(square(kept)), kept * x}),
                arguments);
        }
    }
}

TEST_CASE("a deep product agrees when threads share its blocks, in the sign of zero too") {
    test::Random random{7};
    const auto tiny =
        Tensor<float, 768, 20>::generate([](std::size_t i) { return i % 2 == 0 ? -0x1p-100F : 0x1p-100F; });
    for (const Array& x : {random.array(tiny.type), tiny.array()}) {
        const Builder builder;
        const Value in = builder.input(x.type());
        require_agreement(builder.finish(std::array{dyn::matmul(dyn::transpose(in), in * 2)}), {x});
    }
}

TEST_CASE("sums of embeddings agree, in the sign of zero too") {
    const auto x =
        Tensor<float, 40, 40>::generate([](std::size_t i) { return i % 3 == 0 ? -0.0F : static_cast<float>(i); });
    for (const std::size_t start : {20U, 39U, 40U, 45U}) {
        const Builder builder;
        const Value in = builder.input(x.type);
        const auto at = [](const Value& piece, std::size_t first) { return dyn::embed(piece, 1, first, 130); };
        const Value kept = at(in, 1) + at(in, start + 1);
        require_agreement(builder.finish(std::array{at(in, 0) + at(dyn::transpose(in), start) + at(in * 2, 90),
                                                    at(in, 89) + kept, kept}),
                          {x.array()});
    }
}

TEST_CASE("a product and the function that takes it round apart, wherever their operands lie") {
    test::Random random{6};
    const Dims dims{13, 150};
    const std::vector arguments{random.array({dtype_of<float>, dims}), random.array({dtype_of<float>, {13, 1}})};
    for (std::size_t choice = 0; choice < 27 * 5; ++choice) {
        const Builder builder;
        const Value x = builder.input(arguments[0].type());
        const std::array<Value, 3> operands{x, dyn::broadcast_to(builder.input(arguments[1].type()), dims), x + 1};
        const Value product = operands[choice % 3] * operands[choice / 3 % 3];
        const Value& other = operands[choice / 9 % 3];
        const std::array results{product + other, other + product, product - other, other - product, product / other};
        require_agreement(builder.finish(std::array{results[choice / 27]}), arguments);
    }
}

TEST_CASE("one row skips its zeros, but for the sign of a zero sum and weights that are not finite") {
    test::Random random{3};
    for (const float odd : {1.0F, -0x1p-100F, std::numeric_limits<float>::infinity()}) {
        const Array noise = random.array({dtype_of<float>, {200, 70}});
        const Array weights = Array::build<float>(noise.dims(), [&](float* out) {
            for (std::size_t i = 0; i < noise.size(); ++i)
                out[i] = i % 70 == 5 ? (i == 5 ? odd : std::abs(odd)) : noise.data<float>()[i];
        });
        const Builder builder;
        const Type row{dtype_of<float>, {200}};
        const Program program =
            builder.finish(std::array{dyn::matmul(relu(builder.input(row)), builder.constant(weights))});
        require_agreement(program, {random.array(row)});
        require_agreement(program,
                          {Tensor<float, 200>::generate([](std::size_t i) { return i == 0 ? 0x1p-100F : 0; }).array()});
    }
}

TEST_CASE("rows are gathered and scattered on any threads, and a wrong index is named") {
    test::Random random{4};
    for (const std::size_t shared : {0U, 1U}) {
        const Dims table = shared == 0 ? Dims{50, 100} : Dims{64, 5, 37};
        const auto indices = [&](int most) {
            return Array::build<int>({64, 9}, [&](int* out) {
                std::generate_n(out, 64 * 9,
                                [&] { return static_cast<int>(random.below(static_cast<std::size_t>(most))); });
            });
        };
        const std::vector arguments{random.array({dtype_of<float>, table}), indices(static_cast<int>(table[shared]))};
        const Builder builder;
        const std::array in{builder.input(arguments[0].type()), builder.input(arguments[1].type())};
        const Value rows = tanh(dyn::gather(square(in[0]), in[1], shared));
        const Program program = builder.finish(std::array{rows, dyn::scatter(rows, in[1], table[shared], shared) + 1});
        require_agreement(program, arguments);
        const Array wrong = indices(1000);
        CHECK_THROWS_WITH(backend::Executable(program, {.threads = 2})
                              .run(std::array{arguments[0].block().get(), wrong.block().get()}),
                          test::Contains("is out of range"));
    }
}

TEST_CASE("large eager operations give the interpreter's bits") {
    const auto check = [](const auto& x, const auto& function) {
        const auto graph = trace<std::remove_cvref_t<decltype(x)>>(function);
        const auto values = ir::evaluate(graph.program(), *ir::builtin_arithmetic(x.type.dtype), Policy::checked_cpu(),
                                         std::array{x.array()});
        for (int call = 0; call < 2; ++call)
            CHECK(test::same_bits(function(x).array(), values[graph.program().outputs[0]]));
    };
    REQUIRE(detail::run_tuned != nullptr);
    const auto x = init::normal<Tensor<float, 70, 300>>(1);
    check(x, [](const auto& a) { return softmax(2 - tanh(a) / sum(a)); });
    check(x, [](const auto& a) { return einsum<"ik,jk->ji">(a, reshape<70, 300>(permute<1, 0>(a))); });
    check(x, [](const auto& a) {
        return max_pool2d<2>(conv2d<{.padding = 1}>(reshape<7, 30, 100>(a), reshape<10, 7, 3, 1>(take<0, 210>(a[0]))));
    });
    check(cast<double>(x), [](const auto& a) { return matvec(a, amax<0>(a)); });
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
