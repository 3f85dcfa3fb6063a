// Whole runs: modes, choices of execution, logging and checkpoints.

#include "support/allocations.hpp"
#include "support/checks.hpp"
#include "tenon/tenon.hpp"

using namespace tenon;
using namespace tenon::nn;
using test::Contains;
using test::scratch;

namespace {

const auto& model() {
    constexpr auto net = Sequential{Linear<5, 20>{}, BatchNorm1d<20>{}, ReLU{}, Dropout{0.25}, Linear<20, 3>{}};
    static const auto built = build<float, 5>(net, 1);
    return built;
}

/// In batches of 8, the last of an epoch holds one sample.
auto dataset() {
    const auto xs = init::uniform<Tensor<float, 25, 5>>(2, -1, 1);
    return data::from_tensors(xs, Tensor<int, 25>::generate([&](std::size_t i) { return xs(i, 0) > 0 ? 2 : 0; }));
}

auto run(const auto& optimizer, train::Options options) {
    options.samples_per_step = 8;
    return Trainer{model(), loss::CrossEntropy{}, optimizer}.train(dataset(), options);
}

bool same_run(const auto& a, const auto& b) {
    return a.losses == b.losses &&
           std::ranges::equal(a.model.state().arrays(), b.model.state().arrays(), test::same_bits);
}

/// A user's layer with a buffer: it subtracts a running mean.
struct Centre {
    static constexpr auto parts() { return nn::parts(nn::Buffer<3>{"mean", init::Scheme::constant(0)}, nn::Mode{}); }

    static auto forward(const auto& x, const auto& mean, const nn::Mode& mode) {
        if constexpr (AnyVar<std::remove_cvref_t<decltype(mean)>>) {
            if (mode.training()) mode.update(mean, [&](const auto& old) { return 0.9 * old + 0.1 * x; });
        }
        return x - mean;
    }
};

constexpr optim::AdamW adamw{.lr = 0.05};
constexpr optim::Lbfgs lbfgs{.iterations = 3, .history = 4};

}  // namespace

TEST_CASE("eager and software arithmetic give the bits of a Plan, and the summary says which ran") {
    const auto graph = run(adamw, {.steps = 6, .clip_norm = 0.5});
    const auto eager = run(adamw, {.steps = 6, .clip_norm = 0.5, .execution = train::Execution::eager});
    CHECK(same_run(graph, eager));
    CHECK(graph.loss_after == eager.loss_after);
    CHECK(graph.summary() == "steps=6 arithmetic=native scalar=Float32 loss=" + std::to_string(graph.loss_before) +
                                 " -> " + std::to_string(graph.loss_after) + " execution=graph");
    CHECK(eager.summary().ends_with("execution=eager"));
    const auto ieee = run(adamw, {.steps = 6, .clip_norm = 0.5, .arithmetic = train::Arithmetic::ieee});
    CHECK(same_run(graph, ieee));
    CHECK(ieee.summary().starts_with("steps=6 arithmetic=ieee scalar=Float32"));
    CHECK(ieee.summary().ends_with("execution=eager"));
    for (const std::string& simd : backend::simd_targets())
        CHECK(same_run(graph, run(adamw, {.steps = 6, .clip_norm = 0.5, .backend = {.threads = 2, .simd = simd}})));
}

TEST_CASE("a resumed run ends on the bits of an unbroken one") {
    const auto check = [](const auto& optimizer, const std::string& file) {
        train::Options options{.steps = 15, .seed = 3, .schedule = optim::Cosine{.steps = 15, .warmup = 2}};
        const auto unbroken = run(optimizer, options);
        options.checkpoint = file;
        options.checkpoint_every = 3;
        options.log = [](const train::Step& step) {
            if (step.number == 8) fail("interrupted");
        };
        CHECK_THROWS_WITH(run(optimizer, options), "interrupted");

        std::vector<std::size_t> logged;
        options.resume = file;
        options.log_every = 2;
        options.log = [&](const train::Step& step) {
            logged.push_back(step.number);
            CHECK(step.loss == unbroken.losses[step.number - 1]);
        };
        CHECK(same_run(run(optimizer, options), unbroken));
        CHECK(logged == std::vector<std::size_t>{8, 10, 12, 14});
        CHECK(
            std::ranges::equal(model().load(file).state().arrays(), unbroken.model.state().arrays(), test::same_bits));
    };
    check(adamw, scratch("adamw.safetensors"));
    check(lbfgs, scratch("lbfgs.safetensors"));
}

TEST_CASE("a checkpoint of another run is refused, and a failed run keeps the last good one") {
    const std::string file = scratch("run.safetensors");
    (void)run(adamw, {.steps = 4, .checkpoint = file});
    CHECK_THROWS_WITH(run(adamw, {.steps = 9, .seed = 1, .resume = file}), Contains("seed = 0, but this run has 1"));
    CHECK_THROWS_WITH(run(adamw, {.steps = 3, .resume = file}), Contains("at step 4, past the run's 3"));
    CHECK_THROWS_WITH(run(lbfgs, {.steps = 9, .resume = file}), Contains("'training/search' is missing"));
    CHECK_THROWS_WITH(run(adamw, {.steps = 1, .checkpoint = scratch("no/file")}), Contains("No such file"));
    CHECK_THROWS_WITH(run(adamw, {.steps = 1, .checkpoint_every = 1}), Contains("no checkpoint file"));

    const std::string good = files::read_bytes(file);
    CHECK_THROWS_WITH(run(optim::AdamW{.lr = 1e300}, {.steps = 5, .checkpoint = file, .resume = file}),
                      Contains("'0.weight' is not finite after step 5"));
    CHECK(files::read_bytes(file) == good);

    model().save(file);
    CHECK_THROWS_WITH(run(adamw, {.steps = 9, .resume = file}), Contains("not a trainer's checkpoint"));
}

TEST_CASE("steps allocate nothing, with every feature") {
    const auto between_steps = [](const auto& optimizer, train::Options options) {
        std::array<std::size_t, 2> counts{};
        options.steps = 300;
        options.schedule = optim::OneCycle{.steps = 300};
        options.log = [&](const train::Step& step) { counts[step.number == 1 ? 0 : 1] = test::allocations; };
        (void)run(optimizer, options);
        return counts[1] - counts[0];
    };
    CHECK(between_steps(adamw, {.clip_value = 1, .clip_norm = 1}) == 0);
    CHECK(between_steps(lbfgs, {}) == 0);
    CHECK(between_steps(adamw, {.execution = train::Execution::eager}) > 0);
}

TEST_CASE("dropout keeps its share, anew for each sample, step and seed, and only in training") {
    // With inputs of 1 and a rate of 1, a step subtracts from each weight the batch's mean of its input's mask.
    using Row = Tensor<double, 2000>;
    const auto blank = build<double, 2000>(Sequential{Dropout{0.75}, Linear<2000, 1>{}}, 0);
    const auto start = blank.with(decltype(blank)::State{Tensor<double, 1, 2000>{}, Tensor<double, 1>{}});
    const Trainer trainer{start, [](auto f, auto x) { return -f(x); }, optim::Sgd{.lr = 1}};
    const auto ones = data::from_tensors(Tensor<double, 2, 2000>::ones());
    const auto masks = [&](const train::Options& options) {
        return get<0>(trainer.train(ones, options).model.state())[0];
    };
    const auto share = [](const Row& row, double value) {
        return static_cast<double>(std::ranges::count(row, value)) / 2000;
    };

    const Row one = masks({.steps = 1, .samples_per_step = 1});
    CHECK(std::abs(share(one, 4) - 0.25) < 0.03);
    CHECK(share(one, 4) + share(one, 0) == 1);
    CHECK(std::abs(share(masks({.steps = 1, .samples_per_step = 2}), 2) - 0.375) < 0.03);
    CHECK(std::abs(share(masks({.steps = 2, .samples_per_step = 1}), 4) - 0.375) < 0.03);
    CHECK(masks({.steps = 1, .samples_per_step = 1}) == one);
    CHECK(masks({.steps = 1, .samples_per_step = 1, .seed = 1}) != one);
    CHECK(build<double, 2000>(Dropout{0.75}, 0)(one) == one);
    CHECK_THROWS_WITH(Dropout{1}, "Dropout(1): the probability must lie in [0, 1)");
}

TEST_CASE("evaluation agrees with the model, sample by sample") {
    const auto trained = run(adamw, {.steps = 2});
    double total = 0;
    double correct = 0;
    for (const auto& [x, label] : dataset()) {
        const Tensor<float, 3> logits = trained.model(x);
        total += cross_entropy(logits, label).item();
        correct += std::ranges::max_element(logits) - logits.begin() == label.item() ? 1 : 0;
    }
    CHECK(train::mean_loss(trained.model, loss::CrossEntropy{}, dataset()) == doctest::Approx(total / 25));
    CHECK(trained.loss_after == doctest::Approx(total / 25));
    CHECK(train::accuracy(trained.model, dataset(), {.samples_per_step = 7}) == correct / 25);
    const auto tie = data::from_tensors(Tensor<float, 2, 2>{{1, 1}, {1, 2}}, Tensor<int, 2>{1, 1});
    CHECK(train::accuracy(build<float, 2>(ReLU{}, 0), tie) == 0.5);
}

TEST_CASE("a user's buffer follows the batch's mean, once for each call") {
    const auto centred = build<double, 3>(Sequential{Centre{}, Linear<3, 1>{}}, 0);
    const auto twice = [](auto f, auto x) {
        const auto first = f(x);
        return first * f(2 * x);
    };
    const auto rows = data::from_tensors(Tensor<double, 2, 3>{{1, 0, 0}, {3, 0, 0}});
    const auto trained = Trainer{centred, twice, optim::AdamW{}}.train(rows, {.steps = 1});
    CHECK(get<0>(trained.model.state())[0] == doctest::Approx(0.9 * 0.1 * 2 + 0.1 * 4));
}
