// The steps of a proof against real executions, and the checker against spoilt proofs.
#include "support/checks.hpp"
#include "support/graphs.hpp"
#include "support/oracles.hpp"
#include "tenon/files/bytes.hpp"
#include "tenon/tensor.hpp"
#include "tenon/verify/prove.hpp"
#include "verify/proof/bounder.hpp"
#include "verify/proof/file.hpp"
#include "verify/proof/tree.hpp"

using namespace tenon;
using namespace tenon::verify;
using test::Contains;

namespace {

/// Two random sums of the outputs and an input, with limits that this execution just meets.
Property met_by(const Ends& region, const Array& x, const Array& y, test::Random& random) {
    Condition broken = true;
    for (int k = 0; k < 2; ++k) {
        Quantity sum = 0;
        for (std::size_t i = 0; i < y.size(); ++i)
            sum = sum + (Quantity::variable(true, i) - y.data<float>()[i]) / random.uniform(-3, 3);
        if (random.chance(0.3)) sum = sum + Quantity::variable(false, 0) - x.data<float>()[0];
        broken = broken && sum <= 0;
    }
    return (!broken).over(region, y.size());
}

/// Follows one execution down a random branch. No step may lose it. Returns the neuron splits that it made.
std::size_t follow(const Program& program, test::Random& random, bool awkward) {
    const Ends region = test::random_region(random, test::input_type(program).dims, awkward);
    const Array x = test::random_point(random, region);
    const std::vector<Array> values = test::shuffled_run(program, x, random);
    const Array& y = values[program.outputs[0]];
    if (y.size() == 0 ||
        !std::all_of(y.data<float>(), y.data<float>() + y.size(), [](float v) { return std::isfinite(v); }))
        return 0;
    const Property property = met_by(region, x, y, random);
    const Goal goal{program, property};
    const std::vector<std::string> targets = backend::simd_targets();
    Bounder bounder{program, goal, Semantics::binary32, true, targets[random.below(targets.size())]};
    const linear::Relaxed& relaxed = bounder.bounds().relaxed();

    Domain domain = Bounder::whole(goal, 0);
    for (int level = 0; level < 8; ++level) {
        if (level % 3 == 0) bounder.tighten(domain, random.below(2) * 4);
        REQUIRE(domain.open.size() == 1);
        if (!domain.frame->failure.empty()) break;

        std::vector<Argument> arguments(
            3, {&domain, 0, std::vector<float>(goal.cases[0][0].size() + domain.splits.size()), {}});
        for (Argument& argument : arguments) {
            for (float& multiplier : argument.multipliers)
                multiplier = static_cast<float>(std::abs(awkward ? random.awkward() : random.uniform(0, 1)));
            for (std::size_t i = 0; i < bounder.frees().size(); ++i)
                argument.shifts.push_back(static_cast<std::int8_t>(random.bits()));
        }
        bounder.argue(arguments, random.below(2) * 12, true);
        for (const Argument& argument : arguments) REQUIRE(argument.bound <= 0);
        bounder.clip(domain, arguments);
        const InputBox box = bounder.box(domain);
        for (std::size_t i = 0; i < x.size(); ++i)
            REQUIRE((box.lower[i] <= x.data<float>()[i] && x.data<float>()[i] <= box.upper[i]));

        for (std::uint32_t place = 1; place < bounder.places(); ++place) {
            const linear::Checkpoint& checkpoint = relaxed.checkpoints[place - 1];
            const auto halved = std::ranges::find_if(relaxed.layers, [&](const linear::Layer& layer) {
                return layer.halves != nullptr && layer.edges[0].parent == checkpoint.layer;
            });
            if (halved == relaxed.layers.end()) continue;
            const auto element = static_cast<std::uint32_t>(random.below(halved->size));
            const float value = values[checkpoint.node].data<float>()[element];
            const float pivot = random.chance(0.8) ? halved->halves->pivot[element] : value;
            domain = domain.half({place, element, pivot, value == pivot ? random.chance(0.5) : value < pivot, 1});
        }
    }
    return domain.splits.size();
}

/// A random graph, a function with halves, and another mix.
Program with_neurons(const Program& program, test::Random& random) {
    const Builder builder;
    const Value y = ir::call(program, builder, std::array{builder.input(test::input_type(program))})[0];
    const auto mixed = [&](const Value& v) {
        return dyn::matmul(dyn::reshape(v, {v.dims().size()}),
                           builder.constant(random.array({v.dtype(), {v.dims().size(), 2}})));
    };
    const Value z = mixed(y);
    const std::array bent{relu(z),    abs(z),    max(z, 0.25), min(0.5, z), tanh(z),
                          sigmoid(z), square(z), sin(z),       softplus(z)};
    return builder.finish(std::array{mixed(bent[random.below(bent.size())] - 0.3 * z)});
}

using Two = Tensor<float, 2>;

/// Weights of its own, so that the stored proofs depend on no generator.
auto saddle(float weight = 1.5F) {
    return trace<Two>([=](auto x) {
        const auto h = relu(matmul(x, Tensor<float, 2, 4>{{1, -1, weight, 0.5F}, {1, 1, -0.5F, -2}}) + 0.125);
        return matmul(tanh(matmul(h, Tensor<float, 4, 3>{{1, -1, 0.5F}, {-1, 0.5F, 1}, {-0.5F, 1, -1}, {0.5F, -1, 1}})),
                      Tensor<float, 3, 2>{{1, 0.5F}, {1, -1}, {0.5F, 1}});
    });
}
const Box square_box{Two{-1, -1}, Two{1, 1}};
Condition claim(Variables y) { return y[0] < 0.9 && (y[0] > -0.45 || y[1] > 1.5); }

Proof proof_by(Splitting splitting) {
    return prove(saddle(), square_box, claim, {.proof = true, .splitting = splitting, .backend = {.threads = 1}})
        .proof.value();
}

/// Where each leaf's node begins and ends, and where each multiplier that rules out a case is.
struct Landmarks {
    std::vector<std::pair<std::size_t, std::size_t>> leaves;
    std::vector<std::size_t> multipliers;

    explicit Landmarks(const std::string& tree) {
        std::size_t at = 0;
        const auto count = [&] {
            return TreeReader{std::string_view{tree}.substr((at += 4) - 4)}.get<std::uint32_t>();
        };
        const auto argument = [&] {
            at += 4;
            for (const std::size_t bytes : {4U, 1U}) {
                const std::size_t size = count();
                at += bytes * size;
            }
        };
        for (std::size_t node = 0; at < tree.size();) {
            const auto step = static_cast<Step>(tree[at++]);
            if (step == Step::rule_out) multipliers.push_back(at + 8);
            for (std::size_t left = step == Step::clip ? count() : step == Step::rule_out ? 1 : 0; left > 0; --left)
                argument();
            at += step == Step::tighten ? 1 : step == Step::fork ? 4 : step == Step::split ? 12 : 0;
            if (step == Step::leaf) leaves.emplace_back(node, at);
            if (step >= Step::fork) node = at;
        }
    }
};

}  // namespace

TEST_CASE("no step loses an execution that meets its case") {
    std::size_t splits = 0;
    for (std::uint64_t seed = 0; seed < 240; ++seed) {
        CAPTURE(seed);
        test::Random random{seed};
        const bool awkward = seed % 4 == 3;
        const Program inner = test::random_graph(
            random, {.steps = seed % 3 + 1, .longest_axis = 3, .awkward = awkward, .never = {"step_down"}});
        const Program program = with_neurons(inner, random);
        INFO(ir::to_text(program));
        splits += follow(program, random, awkward);
    }
    CHECK(splits > 1000);
}

TEST_CASE("a spoilt proof is rejected") {
    for (const Splitting splitting : {Splitting::inputs, Splitting::neurons}) {
        const Proof proof = proof_by(splitting);
        const auto recheck = [&](const std::string& tree) {
            Proof other = proof;
            other.tree = tree;
            return check(other, saddle(), square_box, claim);
        };
        const Landmarks marks{proof.tree};
        REQUIRE((recheck(proof.tree).leaves == marks.leaves.size() && marks.leaves.size() > 4));
        for (const auto& [first, end] : {marks.leaves[0], marks.leaves[marks.leaves.size() / 2], marks.leaves.back()}) {
            CHECK_THROWS_AS(recheck(std::string{proof.tree}.erase(first, end - first)), Error);
            CHECK_THROWS_WITH(recheck(std::string{proof.tree}.erase(first, end - first - 1)), Contains("open"));
        }
        for (const float bad : {-1.0F, NAN, HUGE_VALF}) {
            CHECK_THROWS_WITH(recheck(std::string{proof.tree}.replace(marks.multipliers[0], 4,
                                                                      reinterpret_cast<const char*>(&bad), 4)),
                              Contains("negative or not finite"));
        }
        CHECK_THROWS_WITH(recheck(proof.tree + '\6'), Contains("goes on"));

        CHECK_THROWS_WITH(check(proof, saddle(1.5000001F), square_box, claim), Contains("another graph"));
        const auto stronger = [](Variables y) { return y[0] < 0.3 && (y[0] > -0.45 || y[1] > 1.5); };
        CHECK_THROWS_WITH(check(proof, saddle(), square_box, stronger), Contains("another property"));
        // With the digest of a false claim, the bounds themselves must fail.
        Proof forged = proof;
        forged.property = blank_proof(saddle().program(), property_of(saddle(), square_box, stronger)).property;
        CHECK(prove(saddle(), square_box, stronger).status == Status::violated);
        CHECK_THROWS_AS(check(forged, saddle(), square_box, stronger), Error);
    }
}

TEST_CASE("proofs are saved and loaded, and those of format 1 are still accepted") {
    const std::string file = test::scratch("a.proof");
    proof_by(Splitting::inputs).save(file);
    CHECK((Proof::is_in(file) && check(Proof::load(file), saddle(), square_box, claim).bounds > 0));
    const std::string bytes = files::read_bytes(file);
    CHECK_THROWS_WITH(Proof::load(test::scratch_file("b.proof", std::string{bytes}.replace(12, 1, "2"))),
                      Contains("version"));
    CHECK_THROWS_WITH(Proof::load(test::scratch_file("c.proof", bytes.substr(0, 60))), Contains("lacks the line"));

    for (const std::string name : {"inputs", "neurons"})
        CHECK(check(Proof::load(TENON_STORED "/" + name + "-1.proof"), saddle(), square_box, claim).leaves > 4);
}
