// usage: write_cases FOLDER TARGET
// Emits a header for each of many graphs, and cases.hpp, which holds each to a Plan's bits. check.sh builds them.
#include <fmt/core.h>

#include "exchange/emit/spelling.hpp"
#include "support/graphs.hpp"
#include "tenon/tenon.hpp"

using namespace tenon;

namespace {

class Cases {
public:
    explicit Cases(std::string folder) : folder_{std::move(folder)} {}

    void write(const std::string& name, const Program& program, const backend::Profile& profile) {
        firmware::emit(program, folder_ + name + ".hpp", {name, profile});
        text_ += fmt::format("#include \"{}.hpp\"\n", name);
    }

    void define(const std::string& name, const Array& array) { text_ += firmware::define_array(name, array); }

    /// A graph with one input and one output.
    void add(const std::string& name, const Program& program, const Array& x,
             const backend::Profile& profile = backend::Profile::checked_cpu()) {
        write(name, program, profile);
        define(name + "_x", x);
        define(name + "_y", backend::Executable{program, {profile}}.run(std::array{x.block().get()})[0]);
        list_ += fmt::format(" CASE({})", name);
    }

    void save() const { files::write_bytes(folder_ + "cases.hpp", text_ + "#define CASES" + list_ + "\n"); }

private:
    std::string folder_;
    std::string text_;
    std::string list_;
};

void add_random(Cases& cases, const std::string& name, std::uint64_t seed, const test::GraphOptions& options) {
    test::Random random{seed};
    const Program program = test::random_graph(random, options);
    cases.add(name, program, random.array(test::input_type(program), seed % 3 == 0),
              seed % 5 == 4 ? backend::Profile::reference() : backend::Profile::checked_cpu());
}

/// Names that would end a comment, a string or a line, and weights that no plain literal spells.
void add_awkward(Cases& cases) {
    using Limits = std::numeric_limits<float>;
    const Tensor<float, 5> weights{-0.0F, Limits::denorm_min(), -Limits::infinity(), Limits::quiet_NaN(),
                                   Limits::max()};
    const Builder builder;
    const Value x = builder.input(weights.type, "*/ \"\n#error injected\n?\?/ \\");
    const Value y = x * builder.parameter("\r#error injected {0} \\", weights.array());
    cases.add("awkward", builder.finish(std::array{y}), Tensor<float, 5>::ones().array());
}

}  // namespace

int main(int /*argc*/, char** argv) {
    Cases cases{std::string{argv[1]} + '/'};
    std::uint64_t seed = 0;
    for (const std::string_view name : test::primitive_names())
        add_random(cases, fmt::format("only_{}", name), seed++, {.steps = 1, .only = name});
    for (std::size_t i = 0; i < 6; ++i) add_random(cases, fmt::format("conv_{}", i), i, {.steps = 1, .only = "conv"});
    const DType widest = std::string_view{argv[2]} == "cortex-m4f" ? dtype_of<float> : dtype_of<double>;
    for (std::size_t i = 0; i < 16; ++i) {
        add_random(cases, fmt::format("mixed_{}", i), seed++,
                   {.dtype = i % 8 == 7 ? widest : dtype_of<float>, .steps = 8, .conversions = i % 2 == 0});
    }
    add_awkward(cases);

    // Every function, over the whole range of float32.
    using Spread = Tensor<float, 256>;
    const auto functions = trace<Spread>([](auto x) {
        return concat(concat(concat(exp(x), log(x)), concat(sin(x), cos(x))),
                      concat(concat(tanh(x), erf(x)), concat(sigmoid(x), concat(softplus(x), sqrt(x)))));
    });
    const auto any_float = [](std::size_t i) {
        return std::bit_cast<float>(static_cast<std::uint32_t>(rng::bits(1, i)));
    };
    cases.add("functions", functions.program(), Spread::generate(any_float).array());

    // Sums that are longer than a block.
    const auto wide = nn::build<float, 300>(nn::Sequential{nn::Linear<300, 20>{}, nn::Tanh{}, nn::Softmax{}}, 1);
    cases.add("wide", lower(wide).program(), init::uniform<Tensor<float, 300>>(2).array());

    // Columns that fill several tiles of packs, and leave part of one.
    const auto odd = nn::build<float, 3, 5>(nn::Sequential{nn::Linear<5, 203>{}, nn::GELU{}, nn::Linear<203, 7>{}}, 1);
    for (const backend::Profile& profile : {backend::Profile::checked_cpu(), backend::Profile::reference()})
        cases.add(fmt::format("odd_{}", profile.name), lower(odd).program(),
                  init::uniform<Tensor<float, 3, 5>>(2).array(), profile);

    const auto recurrent = nn::build<float, 4, 2>(nn::Sequential{nn::GRU<2, 3>{}, nn::Linear<3, 1>{}}, 3);
    cases.write("recurrent", lower_step(recurrent).program(), backend::Profile::checked_cpu());
    nn::Stream stream{recurrent};
    const auto step = [&](std::size_t i) { return stream(Tensor<float, 2>{static_cast<float>(i), -1}).item(); };
    cases.define("recurrent_y", Tensor<float, 5>::generate(step).array());

    const auto lookup = trace<Tensor<int, 2>>([](auto at) { return gather(Tensor<float, 3>{5, 6, 7}, at); });
    cases.write("lookup", lookup.program(), backend::Profile::checked_cpu());
    cases.save();
}
