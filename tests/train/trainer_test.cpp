// Training.
#include "support/checks.hpp"
#include "tenon/scalars.hpp"
#include "tenon/tenon.hpp"

using namespace tenon;
using test::Contains;

namespace {

const auto& line() {
    static const auto blank = nn::build<double, 1>(nn::Linear<1, 1>{}, 0);
    static const auto model = blank.with(decltype(blank)::State{Tensor<double, 1, 1>{{1}}, Tensor<double, 1>{0}});
    return model;
}

auto points() { return data::from_tensors(Tensor<double, 2, 1>{{1}, {2}}, Tensor<double, 2, 1>{{3}, {5}}); }

}  // namespace

TEST_CASE("one step of each optimizer, by hand") {
    // The residuals are -2 and -3, so the mean gradient is -8 in the weight and -5 in the bias.
    const auto sgd = Trainer{line(), loss::Mse{}, optim::Sgd{.lr = 0.125}}.train(points(), {.steps = 1});
    CHECK(sgd.loss_before == 6.5);
    CHECK(get<0>(sgd.model.state()).item() == 2);
    CHECK(get<1>(sgd.model.state()).item() == 0.625);
    const auto adam = Trainer{line(), loss::Mse{}, optim::Adam{.lr = 0.1, .eps = 2}}.train(points(), {.steps = 1});
    CHECK(get<0>(adam.model.state()).item() == doctest::Approx(1 + 0.1 * 8 / (8 + 2)));
}

TEST_CASE("a classifier learns the same bits on every instruction set and thread count") {
    const auto xs = init::uniform<Tensor<float, 300, 100>>(1, -1, 1);
    const auto dataset =
        data::from_tensors(xs, Tensor<int, 300>::generate([&](std::size_t i) { return xs(i, 0) > 0 ? 2 : 1; }));
    const auto model = nn::build<float, 100>(nn::Sequential{nn::Linear<100, 70>{}, nn::ReLU{}, nn::Linear<70, 3>{}}, 2);
    const Trainer trainer{model, loss::CrossEntropy{}, optim::Adam{.lr = 0.01}};
    const auto first = trainer.train(dataset, {.steps = 30, .samples_per_step = 64});
    CHECK(first.loss_after < first.loss_before / 10);
    for (const std::string& simd : backend::simd_targets()) {
        for (const std::size_t threads : {1U, 2U, 3U}) {
            const auto other = trainer.train(
                dataset, {.steps = 30, .samples_per_step = 64, .backend = {.threads = threads, .simd = simd}});
            CHECK(std::ranges::equal(other.model.state().arrays(), first.model.state().arrays(), test::same_bits));
        }
    }
    const auto bad_labels = data::from_tensors(xs, Tensor<int, 300>::full(3));
    CHECK_THROWS_WITH((void)trainer.train(bad_labels, {.steps = 1}), Contains("label 3 is out of range"));
}

TEST_CASE("bad settings and divergence are errors") {
    const auto run = [](double lr, const train::Options& options) {
        (void)Trainer{line(), loss::Mse{}, optim::Sgd{.lr = lr}}.train(points(), options);
    };
    CHECK_THROWS_WITH(run(-1, {.steps = 1}), Contains("lr is -1"));
    CHECK_THROWS_WITH(run(0.1, {.steps = 1, .samples_per_step = 0}), Contains("at least one sample"));
    CHECK_THROWS_WITH(run(1e100, {.steps = 9}),
                      Contains("the loss is inf at step 3: the first value that is not finite is node "));
    CHECK_THROWS_WITH(run(1e100, {.steps = 9}), Contains(" ('square'), float64[2, 1]"));
    // The larger mode of the residuals grows by a factor of 2.427 a step, so the squares pass 2^1024 at step 400.
    CHECK_THROWS_WITH(run(0.5, {.steps = 999}), Contains("the loss is inf at step 400:"));
    CHECK_THROWS_WITH(run(1, {.steps = 1, .arithmetic = train::Arithmetic::ieee}), Contains("the model is float64"));
    CHECK_THROWS_WITH(run(1, {.steps = 1, .clip_norm = -1}), Contains("clip_norm is -1"));
    CHECK_THROWS_WITH(run(1, {.steps = ~std::size_t{0}}), Contains("the limit is 1000000000"));

    const Trainer rooted{line(), [](auto f, auto x) { return sqrt(f(x)); }, optim::Sgd{}};
    const auto at = [&](double x) { (void)rooted.train(data::from_tensors(Tensor<double, 1, 1>{{x}}), {.steps = 5}); };
    CHECK_THROWS_WITH(at(-1), Contains("the loss is NaN before step 1: the first value that is not finite is node"));
    CHECK_THROWS_WITH(at(-1), Contains("('sqrt')"));
    CHECK_THROWS_WITH(at(0), Contains("'weight' is not finite after step 1"));
    CHECK_THROWS_WITH(at(INFINITY), Contains("is 'field 0'"));
}

TEST_CASE("L-BFGS follows Rosenbrock's valley, and backs off where the loss is not finite") {
    const auto valley = [](auto f, auto zero) {
        const auto b = f(zero);
        const auto w = f(zero + 1) - b;
        return 100 * square(b - square(w)) + square(1 - w);
    };
    const auto start =
        line().with(std::remove_cvref_t<decltype(line())>::State{Tensor<double, 1, 1>{{-1.2}}, Tensor<double, 1>{1}});
    const auto origin = data::from_tensors(Tensor<double, 1, 1>{});
    CHECK(Trainer{start, valley, optim::Lbfgs{.iterations = 60}}.train(origin, {.steps = 1}).loss_after < 1e-9);

    const auto barrier = [](auto f, auto zero) { return 10 * f(zero) - log(f(zero)); };
    const auto least = Trainer{start, barrier, optim::Lbfgs{.lr = 5}}.train(origin, {.steps = 3});
    CHECK(get<1>(least.model.state()).item() == doctest::Approx(0.1).epsilon(1e-4));
}

TEST_CASE("objectives") {
    CHECK(train::mean_loss(line(), loss::L1{}, points()) == 2.5);
    CHECK(train::mean_loss(line(), loss::Huber{.delta = 2}, points()) == 3);
    const auto half = data::from_tensors(Tensor<double, 1, 1>{{0.5}}, Tensor<double, 1, 1>{{1}});
    CHECK(train::mean_loss(line(), loss::Bce{}, half) == doctest::Approx(std::log(2)));
    CHECK(train::mean_loss(line(), loss::BceWithLogits{}, half) == doctest::Approx(std::log1p(std::exp(-0.5))));
}

TEST_CASE("a step in any real type is computed in that type") {
    using Exact = Tensor<Rational, 1>;
    const auto blank = nn::build<Rational, 1>(nn::Linear<1, 1>{}, 0);
    const auto start = blank.with(decltype(blank)::State{Tensor<Rational, 1, 1>::ones(), Exact{}});
    const auto exact = nn::sgd_step(start, loss::Mse{}, Rational{1, 7}, Exact{Rational{1, 3}}, Exact{Rational{2}});
    CHECK(get<0>(exact.state()).item() == Rational{73, 63});  // the residual is -5/3
    CHECK(get<1>(exact.state()).item() == Rational{10, 21});

    const auto wide = nn::build<Binary128, 1>(nn::Linear<1, 1>{}, 0);
    const auto sloped = [](auto f, auto x) { return f(x); };
    const auto moved = nn::sgd_step(wide, sloped, Binary128{0x1p-100}, Tensor<Binary128, 1>::ones());
    CHECK(get<0>(wide.state()).item() - get<0>(moved.state()).item() == Binary128{0x1p-100});
}
