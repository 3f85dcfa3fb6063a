// Verdicts and ranges, against exhaustive enumeration in exact arithmetic.
#include "support/checks.hpp"
#include "support/random.hpp"
#include "tenon/backend/plan.hpp"
#include "tenon/scalar/rational.hpp"
#include "tenon/tensor.hpp"
#include "tenon/verify/range.hpp"

using namespace tenon;
using test::Contains;
using verify::Status;
using verify::Variables;
using One = Tensor<float, 1>;
using Two = Tensor<float, 2>;

namespace {

/// Two inputs, two hidden layers of five, and two outputs.
struct Network {
    std::vector<Array> weights;
    std::vector<Array> biases;

    explicit Network(test::Random& random) {
        for (const auto& [in, out] : {std::pair{2U, 5U}, {5U, 5U}, {5U, 2U}}) {
            weights.push_back(random.array({dtype_of<float>, {out, in}}));
            biases.push_back(random.array({dtype_of<float>, {out}}));
        }
    }

    Graph<Two(Two)> graph() const {
        const Builder builder;
        Value x = builder.input(Two::type);
        for (std::size_t i = 0; i < 3; ++i)
            x = dyn::matmul_transposed(i == 0 ? x : relu(x), builder.constant(weights[i])) +
                builder.constant(biases[i]);
        return Graph<Two(Two)>{builder.finish(std::array{x})};
    }
};

/// A convex piece of the input on which the network is affine, as one layer's values at its corners.
using Polygon = std::vector<std::vector<Rational>>;

/// The part where `sign` times value i is at most `limit`.
Polygon cut(const Polygon& polygon, std::size_t i, int sign, const Rational& limit) {
    Polygon part;
    for (std::size_t k = 0; k < polygon.size(); ++k) {
        const std::vector<Rational>& from = polygon[k];
        const std::vector<Rational>& to = polygon[(k + 1) % polygon.size()];
        const Rational a = sign * from[i] - limit;
        const Rational b = sign * to[i] - limit;
        if (a <= 0) part.push_back(from);
        if (a * b >= 0) continue;
        std::vector<Rational>& crossing = part.emplace_back(from);
        for (std::size_t j = 0; j < from.size(); ++j) crossing[j] = from[j] + (to[j] - from[j]) * a / (a - b);
    }
    return part;
}

/// The outputs on each piece of [-1, 1]^2.
std::vector<Polygon> pieces(const Network& network) {
    std::vector<Polygon> all{{{-1, -1}, {1, -1}, {1, 1}, {-1, 1}}};
    for (std::size_t layer = 0; layer < 3; ++layer) {
        const std::size_t width = network.biases[layer].size();
        for (Polygon& polygon : all) {
            for (std::vector<Rational>& corner : polygon) {
                std::vector<Rational> next;
                const auto* weight = network.weights[layer].data<float>();
                for (std::size_t i = 0; i < width; ++i) {
                    Rational& sum = next.emplace_back(network.biases[layer].data<float>()[i]);
                    for (const Rational& x : corner) sum = sum + Rational{*weight++} * (layer == 0 || x > 0 ? x : 0);
                }
                corner = next;
            }
        }
        for (std::size_t i = 0; layer < 2 && i < width; ++i) {
            for (const Polygon& polygon : std::exchange(all, {})) {
                for (const int sign : {1, -1}) all.push_back(cut(polygon, i, sign, 0));
            }
            std::erase_if(all, [](const Polygon& polygon) { return polygon.empty(); });
        }
    }
    return all;
}

/// The least first output where the second is at most `cap`, if it is anywhere.
std::optional<double> least(const std::vector<Polygon>& all, double cap, int sign = 1) {
    std::optional<double> found;
    for (const Polygon& polygon : all) {
        for (const std::vector<Rational>& corner : cut(polygon, 1, 1, Rational{cap}))
            found = std::min(found.value_or(HUGE_VAL), static_cast<double>(sign * corner[0]));
    }
    return found;
}

const verify::Box square_box{Two{-1, -1}, Two{1, 1}};
const verify::Box unit{One{0}, One{1}};

}  // namespace

TEST_CASE("verdicts on small ReLU networks equal those of enumeration") {
    const std::vector<std::string> targets = backend::simd_targets();
    for (std::uint64_t seed = 0; seed < 24; ++seed) {
        CAPTURE(seed);
        test::Random random{seed};
        const Network network{random};
        const auto graph = network.graph();
        const std::vector<Polygon> all = pieces(network);
        // With a cap, a violation needs two constraints at once, and may lie inside a piece.
        const double cap = seed % 3 == 0 ? 1e6 : compile(graph)(Two{0, 0})[1] + 0.01;
        constexpr double margin = 2e-3;
        const verify::ProveOptions options{
            .attack = seed % 4 == 3,
            .proof = true,
            .splitting = seed % 2 == 0 ? verify::Splitting::inputs : verify::Splitting::neurons,
            .memory = seed % 5 == 0 ? 0U : 1U << 30,
            .backend = {.threads = random.between(1, 3), .simd = targets[random.below(targets.size())]}};
        verify::Prover prover{graph.program(), options};
        const auto above = [&](double floor) {
            return verify::property_of(graph, square_box, [&](Variables y) { return y[0] > floor || y[1] > cap; });
        };

        const verify::Property sound = above(least(all, cap + margin).value() - margin);
        const verify::Verdict<> proved = prover(sound);
        REQUIRE(proved.status == Status::holds);
        CHECK(verify::check(*proved.proof, graph.program(), sound).leaves >= 1);

        const double floor = least(all, cap - margin).value() + margin;
        const verify::Verdict<> broken = prover(above(floor));
        REQUIRE(broken.status == Status::violated);
        const Two x = Two::from(*broken.counterexample);
        const Two y = compile(graph)(x);
        CHECK((square_box.contains(x) && y[0] <= floor && y[1] <= cap && y == Two::from(*broken.outputs)));
    }
}

TEST_CASE("a range is within its tolerance of the exact one") {
    for (std::uint64_t seed = 0; seed < 4; ++seed) {
        test::Random random{100 + seed};
        const Network network{random};
        const std::vector<Polygon> all = pieces(network);
        const auto range = verify::range(network.graph(), square_box, 0.01, {.attack = seed % 2 == 0});
        REQUIRE(range.tight);
        for (const auto& [bound, exact] :
             {std::pair{range.bounds.lower[0], *least(all, 1e6)}, {-range.bounds.upper[0], *least(all, 1e6, -1)}})
            CHECK((bound <= exact && exact <= bound + 0.0101));
        CHECK((range.bounds.contains(range.attained.lower) && range.bounds.contains(range.attained.upper)));
    }
    const auto wave = trace<One>([](auto x) { return sin(9 * x) * exp(-x); });
    const auto fine = verify::range(wave, unit, 1e-9);
    CHECK((!fine.tight && fine.bounds.upper[0] >= 0.84503F && fine.bounds.upper[0] < 0.85F));
    CHECK_THROWS_WITH(verify::range(wave, unit, 0), Contains("must be positive"));
}

TEST_CASE("smooth neurons are split") {
    const auto bumps = trace<Two>(
        [](auto x) { return tanh(2 * x[0] + x[1]) - sigmoid(4 * x[1] - x[0]) * 0.2 - square(x[1] - 0.2) - 0.3; });
    const auto range = verify::range(bumps, square_box, 1e-3);
    const double top = range.attained.upper.item();
    for (const auto splitting : {verify::Splitting::inputs, verify::Splitting::neurons}) {
        const auto below = [&](double limit) { return [=](Variables y) { return y[0] < limit; }; };
        const auto verdict =
            verify::prove(bumps, square_box, below(top + 2e-3), {.proof = true, .splitting = splitting});
        REQUIRE(verdict.status == Status::holds);
        CHECK(verify::check(*verdict.proof, bumps, square_box, below(top + 2e-3)).leaves > 1);
        CHECK(verify::prove(bumps, square_box, below(top - 2e-3), {.attack = false, .splitting = splitting}).status ==
              Status::violated);
    }
}

TEST_CASE("constants are exact, and limits that are reached can be proved") {
    const auto clipped = trace<One>([](auto x) { return clamp(7 * x - 3, -1, 0.1F); });
    const auto status = [&](const auto& claim) { return verify::prove(clipped, unit, claim).status; };
    CHECK(status([](Variables y) { return y.within(-1, 0.1F); }) == Status::holds);
    CHECK(status([](Variables y) { return y[0] <= 0.1; }) == Status::violated);
    CHECK(status([](Variables y) { return y[0] > -1; }) == Status::violated);
    CHECK(status([](Variables y) { return !(y[0] / 3 < -0.5); }) == Status::holds);
    CHECK(status([](Variables x, Variables y) { return x[0] < 0.5 || y[0] >= x[0] - 0.91; }) == Status::holds);
    CHECK(status([](Variables x, Variables y) { return y[0] - x[0] <= -0.35; }) == Status::violated);
    CHECK(status([](Variables x, Variables y) { return x[0] <= 0 || y[0] > 5; }) == Status::violated);
    CHECK(status([](Variables /*y*/) { return true; }) == Status::holds);
    CHECK_THROWS_WITH(status([](Variables y) { return y[1] < 0; }), Contains("names output 1"));
    CHECK_THROWS_WITH(status([](Variables y) { return y[0] < NAN; }), Contains("not finite"));

    const auto narrow =
        verify::prove(clipped, unit, [](Variables x, Variables y) { return x[0] < 0.1 || x[0] > 0.1 || y[0] > 0; });
    CHECK(narrow.status == Status::unknown);
    CHECK(doctest::String{narrow.reason.c_str()} == Contains("no binary32 point"));
}

TEST_CASE("rounding and overflow give unknown, with the reason") {
    const auto shifted = trace<One>([](auto x) { return (x + 4096) - 4096; });
    const auto claim = [](Variables y) { return y[0] <= 1.00001; };
    const auto open = verify::prove(shifted, unit, claim);
    CHECK(open.status == Status::unknown);
    CHECK(doctest::String{open.reason.c_str()} == Contains("holds over the reals"));

    const auto real = verify::prove(shifted, unit, claim, {.semantics = verify::Semantics::real, .proof = true});
    REQUIRE(real.status == Status::holds);
    CHECK(verify::check(*real.proof, shifted, unit, claim, verify::Semantics::real).leaves >= 1);
    CHECK_THROWS_WITH(verify::check(*real.proof, shifted, unit, claim), Contains("exact network alone"));

    // The Plan rounds this input up, and the exact network does not.
    const verify::Box tiny{One{0.0003F}, One{0.0003F}};
    const auto small = [](Variables y) { return y[0] <= 0.0004; };
    CHECK(verify::prove(shifted, tiny, small).status == Status::violated);
    CHECK(verify::prove(shifted, tiny, small, {.semantics = verify::Semantics::real}).status == Status::holds);

    for (const auto semantics : {verify::Semantics::binary32, verify::Semantics::real}) {
        const auto root = trace<One>([](auto x) { return sqrt(x - 0.5); });
        const auto nan = verify::prove(root, unit, [](Variables y) { return y[0] < 1; }, {.semantics = semantics});
        CHECK(nan.status == Status::unknown);
        CHECK(doctest::String{nan.reason.c_str()} == Contains("no finite bound"));
    }
    // Here only the intervals leave the domain.
    const auto safe = trace<One>([](auto x) { return 1 / (x * x - x + 0.3); });
    CHECK(verify::prove(safe, unit, [](Variables y) { return y[0] < 21; }).status == Status::holds);
}

TEST_CASE("a search ends when told to, and says how far it got") {
    using Many = Tensor<float, 12>;
    const auto zero = trace<Many>([](auto x) { return sum(square(sin(9 * x)) + square(cos(9 * x))); });
    const verify::Box box{Many::generate([](std::size_t) { return -1.0F; }),
                          Many::generate([](std::size_t) { return 1.0F; })};
    const auto claim = [](Variables y) { return y[0] < 12.01; };
    const auto late = verify::prove(zero, box, claim, {.timeout = 0.1});
    CHECK((late.status == Status::timeout && late.proved < 1));
    const auto stopped =
        verify::prove(zero, box, claim, {.watch = [](const verify::Progress& so_far) { return so_far.domains < 10; }});
    CHECK((stopped.status == Status::unknown && stopped.domains >= 10));
    CHECK(doctest::String{stopped.reason.c_str()} == Contains("interrupted after"));
    CHECK_THROWS_WITH(verify::prove(zero, box, claim, {.timeout = -1}), Contains("must not be negative"));
}
