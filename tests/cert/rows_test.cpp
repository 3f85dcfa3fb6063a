// What a certificate's rows claim: that they hold, and that they are tight.
#include "support/checks.hpp"
#include "support/graphs.hpp"
#include "support/oracles.hpp"
#include "tenon/scalars.hpp"
#include "tenon/tenon.hpp"

using namespace tenon;
using test::Contains;

namespace {

constexpr auto tuned = backend::Profile::checked_cpu();

cert::Checked certify(const Program& program, const cert::Sources& sources, const backend::Profile& profile = tuned) {
    return cert::check(cert::generate(program, sources, profile), program, sources, profile);
}

/// The software, native and exact values at `x` lie in their rows, and differ by no more than the error trace.
void require_rows_hold(const cert::Checked& checked, const Array& x) {
    const std::vector arguments{x};
    const cert::Replay software = cert::replay(checked, arguments);
    const cert::Replay native = cert::replay_native(checked, arguments, {.threads = 1});
    const test::ExactRun exact{checked.program(), arguments};
    const std::vector<float> errors = checked.error_trace();
    for (const cert::Row& row : checked.certificate().ranges) {
        CAPTURE(row.node);
        const Array& computed = native.values[row.node];
        REQUIRE(test::same_bits(software.values[row.node], computed));
        REQUIRE(
            exact.within(row.node, {Tensor<float>{row.enclosure.lo}.array(), Tensor<float>{row.enclosure.hi}.array()}));
        REQUIRE(exact.near(row.node, computed, errors[row.node]));
        REQUIRE(errors[row.node] <= Interval<float>{row.enclosure.lo, row.enclosure.hi}.width());
    }
}

/// Certifies a graph around a random point, and returns the bound on its round-off.
template <class Out, class In>
float certified_round_off(const Graph<Out(In)>& graph) {
    const verify::Box region = verify::ball(init::uniform<In>(5, -1, 1), {1e-3});
    const cert::Checked checked = certify(graph.program(), cert::input_sources(graph, region));
    test::Random random{6};
    require_rows_hold(checked, test::random_point(random, verify::Ends::of(region)));
    MESSAGE(graph.program().nodes.size(), " nodes, round-off ", checked.round_off());
    return checked.round_off();
}

/// Interval arithmetic with one interval for a whole tensor, which every rule must match.
using Hull = Interval<double>;
using Matrix = Tensor<float, 4, 4>;

/// A graph of two matrices, and its range from theirs. It is empty where an operand leaves the domain.
struct Baseline {
    std::string name;
    Program program;
    Hull (*range)(Hull, Hull);

    Baseline(const char* rule, auto function, Hull (*hull)(Hull, Hull))
        : name{rule}, program{trace<Matrix, Matrix>(function).program()}, range{hull} {}
};

std::vector<Baseline> baselines() {
    using X = Var<float, 4, 4>;
    constexpr auto same = [](Hull a, Hull) { return a; };
    constexpr auto with_zero = [](Hull a, Hull) { return Hull::hull(a, 0); };
    constexpr auto unit = [](Hull, Hull) { return Hull{0, 1}; };
    constexpr auto signed_unit = [](Hull, Hull) { return Hull{-1, 1}; };
    constexpr auto layer_norm = [](X a, X) { return invoke_primitive<prim::Standardize::with(0x1p-17)>(a); };
    static constexpr PoolOptions padded{.padding = 1};
    return {
        {"source", [](X a, X) { return a; }, same},
        {"preserve", [](X a, X) { return detach(reshape<16>(a)); }, same},
        {"add", [](X a, X b) { return a + b; }, [](Hull a, Hull b) { return a + b; }},
        {"sub", [](X a, X b) { return a - b; }, [](Hull a, Hull b) { return a - b; }},
        {"mul", [](X a, X b) { return a * b; }, [](Hull a, Hull b) { return a * b; }},
        {"inv", [](X a, X) { return inv(a); }, [](Hull a, Hull) { return a.contains(0) ? Hull::empty() : 1 / a; }},
        {"hull", [](X a, X b) { return concat(max(a, b), min(a, b)); },
         [](Hull a, Hull b) { return Hull::hull(a, b); }},
        {"padded max pool", [](X a, X) { return max_pool2d<2, padded>(reshape<1, 4, 4>(a)); }, same},
        {"sum", [](X a, X) { return sum(a); }, [](Hull a, Hull) { return a * 16; }},
        {"mean", [](X a, X) { return mean(a); }, same},
        {"matmul", [](X a, X b) { return matmul(a, b); }, [](Hull a, Hull b) { return a * b * 4; }},
        {"average pool", [](X a, X) { return avg_pool2d<2>(reshape<1, 4, 4>(a)); }, same},
        {"padded average pool", [](X a, X) { return avg_pool2d<2, padded>(reshape<1, 4, 4>(a)); }, with_zero},
        {"mse", [](X a, X b) { return mse_loss(a, b); }, [](Hull a, Hull b) { return Hull::square(a - b); }},
        {"layer norm", layer_norm,
         [](Hull a, Hull) { return Hull::intersection((a + -a) / std::sqrt(0x1p-17), {-2, 2}); }},
        {"softmax", [](X a, X) { return invoke_primitive<prim::Softmax{}>(a); }, unit},
        {"relu", [](X a, X) { return relu(a); }, [](Hull a, Hull) { return Hull::max(a, 0); }},
        {"abs", [](X a, X) { return abs(a); }, [](Hull a, Hull) { return Hull::abs(a); }},
        {"sqrt", [](X a, X) { return sqrt(a); }, [](Hull a, Hull) { return a >= 0 ? Hull::sqrt(a) : Hull::empty(); }},
        {"sigmoid", [](X a, X) { return sigmoid(a); }, unit},
        {"tanh", [](X a, X) { return tanh(a); }, signed_unit},
        {"sin", [](X a, X) { return sin(a); }, signed_unit},
        {"cos", [](X a, X) { return cos(a); }, signed_unit},
    };
}

}  // namespace

TEST_CASE("every row holds for software, native and exact values of random graphs") {
    const char* asked = std::getenv("TENON_GRAPHS");  // NOLINT(concurrency-mt-unsafe)
    const std::size_t wanted = asked != nullptr ? std::stoul(asked) : 600;
    std::size_t refused = 0;
    for (std::uint64_t seed = 0; seed - refused < wanted; ++seed) {
        CAPTURE(seed);
        test::Random random{seed};
        const bool awkward = seed % 2 == 1;
        const backend::Profile profile = seed % 4 < 2 ? tuned : backend::Profile::reference();
        const Program program = test::random_graph(
            random, {.steps = random.between(1, 6), .awkward = awkward, .never = {"step_down"}, .conversions = true});
        const std::array box{test::random_region(random, test::input_type(program).dims, awkward)};
        cert::Sources sources = cert::input_sources(program, box);
        if (seed % 7 == 0) sources = cert::with_parameters(sources, program, 1e-3);
        INFO(ir::to_text(program));
        std::optional<cert::Checked> checked;
        try {
            checked = certify(program, sources, profile);
        } catch (const Error& error) {
            REQUIRE(doctest::String{error.what()} == Contains("no finite bound"));
            REQUIRE(++refused < wanted / 3);
            continue;
        }
        for (int trial = 0; trial < 2; ++trial) require_rows_hold(*checked, test::random_point(random, box[0]));
    }
    MESSAGE(wanted, " graphs certified, ", refused, " refused for overflow or a domain");
}

TEST_CASE("rows hold where every addition of a long sum is lost") {
    constexpr std::size_t count = 600;
    using Terms = Tensor<float, count>;
    const Terms x = Terms::generate([](std::size_t i) { return i == 0 ? 1 : 0x1.fp-25F; });
    const auto graph =
        trace<Terms>([](auto v) { return std::tuple{sum(v), matmul(v, Tensor<float, count, 1>::ones())}; });
    for (const backend::Profile& profile : {tuned, backend::Profile::reference()})
        require_rows_hold(certify(graph.program(), cert::input_sources(graph, verify::Box{x, x}), profile), x.array());
}

TEST_CASE("each rule is as tight as interval arithmetic on whole tensors, and checks the same domain") {
    const std::vector<Hull> ranges{{-1, 2}, {-2, 2}, {0, 1}, {0.5, 3}, {-3, -1}, {-40, 25}, {2, 2}, {-7, 0}};
    const auto box = [](const Hull& h) {
        return verify::Ends{Matrix::full(static_cast<float>(h.lower())).array(),
                            Matrix::full(static_cast<float>(h.upper())).array()};
    };
    for (const Baseline& baseline : baselines()) {
        for (std::size_t i = 0; i < 3 * ranges.size(); ++i) {
            const Hull a = ranges[i % ranges.size()];
            const Hull b = ranges[(i + i / ranges.size()) % ranges.size()];
            INFO(baseline.name, " of ", a, " and ", b);
            const Hull theirs = baseline.range(a, b);
            const auto ours = [&] {
                return cert::generate(baseline.program, std::array{box(a), box(b)}, tuned)
                    .ranges[baseline.program.outputs[0]]
                    .enclosure;
            };
            if (theirs.is_empty()) {
                CHECK_THROWS_WITH((void)ours(), Contains(("'" + baseline.name + "'").c_str()));
                continue;
            }
            // Layer norm divides the rounding of the mean by sqrt(epsilon).
            const double rounding = baseline.name == "layer norm" && theirs.width() == 0 ? 1e-3 : 3e-6;
            const double slack = rounding * std::max({1.0, -theirs.lower(), theirs.upper()});
            const cert::Range range = ours();
            CHECK((theirs + Hull{-slack, slack}).contains(Hull{range.lo, range.hi}));
        }
    }
}

TEST_CASE("networks and their derivatives take the one checker path") {
    using namespace nn;
    const auto mlp = build<float, 2>(Sequential{Linear<2, 8>{}, Tanh{}, Linear<8, 8>{}, Tanh{}, Linear<8, 1>{}}, 1);
    CHECK(certified_round_off(lower(mlp)) < 1e-4);
    CHECK(certified_round_off(autograd::gradient(lower(mlp))) < 1e-4);

    constexpr auto cnn = Sequential{Conv2d<1, 2, 3>{}, ReLU{}, MaxPool2d<2>{}, Flatten{}, Linear<18, 3>{}};
    CHECK(certified_round_off(lower(build<float, 1, 8, 8>(cnn, 2))) < 1e-4);
    // Its second layer norm meets a row of small variance, which magnifies the error before it.
    CHECK(certified_round_off(lower(build<float, 3, 4>(TransformerBlock<4, 2, 8>{}, 3))) < 1e-2);
    CHECK(certified_round_off(lower(build<float, 2, 3>(GRU<3, 4>{}, 4))) < 1e-4);

    // Burgers' equation, u_t + u u_x - 0.01 u_xx, at (t, x).
    using Place = Tensor<float, 2>;
    CHECK(certified_round_off(trace<Place>([&](auto at) {
              const Place t{1, 0};
              const Place x{0, 1};
              return autograd::derivative(mlp, at, {t}) + mlp(at) * autograd::derivative(mlp, at, {x}) -
                     0.01F * autograd::derivative(mlp, at, {x, x});
          })) < 1e-3);
}
