// Differentiable intervals, and training on them.
#include "support/checks.hpp"
#include "tenon/tenon.hpp"

using namespace tenon;
using Point = Tensor<float, 2>;

namespace {

constexpr nn::Sequential net{nn::Linear<2, 16>{}, nn::ReLU{}, nn::Linear<16, 3>{}};

/// The first input tells the class by a wide margin. The second tells it more clearly still, but by a narrow one.
auto samples() {
    const auto labels = Tensor<int, 96>::generate([](std::size_t i) { return static_cast<int>(i % 3); });
    const auto noise = init::uniform<Tensor<float, 96, 2>>(1, -0.2, 0.2);
    return data::from_tensors(Tensor<float, 96, 2>::generate([&](std::size_t i) {
                                  const auto label = static_cast<float>(i / 2 % 3) - 1;
                                  return i % 2 == 0 ? label + noise.data()[i] : 0.1F * label;
                              }),
                              labels);
}

}  // namespace

TEST_CASE("propagate gives the sound intervals but for rounding") {
    using Image = Tensor<float, 1, 4, 4>;
    const auto model =
        nn::build<float, 1, 4, 4>(nn::Sequential{nn::Conv2d<1, 2, 3, {.padding = 1}>{}, nn::ReLU{}, nn::MaxPool2d<2>{},
                                                 nn::Flatten{}, nn::Linear<8, 5>{}, nn::GELU{}, nn::Linear<5, 3>{}},
                                  3);
    const auto box = verify::ball(init::uniform<Image>(2, 0, 1), {.epsilon = 0.01});
    const auto [least, most, worst] = compile(trace<Image, Image, Tensor<int>>([&](auto low, auto high, auto label) {
        const auto [a, b] = verify::propagate(model, low, high);
        return std::tuple{a, b, verify::worst_logits(model, low, high, label)};
    }))(box.lower, box.upper, Tensor<int>{1});
    const auto sound = verify::ibp(lower(model), box);
    const auto margins = verify::ibp(lower(model), box, Tensor<float, 3, 3>{{1, -1, 0}, {0, 0, 0}, {0, -1, 1}});
    for (std::size_t i = 0; i < 3; ++i) {
        CHECK(std::abs(least[i] - sound.lower[i]) < 1e-3);
        CHECK(std::abs(most[i] - sound.upper[i]) < 1e-3);
        CHECK(std::abs(worst[i] - margins.upper[i]) < 1e-3);
    }
}

TEST_CASE("certified training makes a classifier provably robust") {
    const verify::Perturbation by{.epsilon = 0.25};
    const auto model = nn::build<float, 2>(net, 5);
    const auto train = [&](loss::Certified objective, std::size_t steps) {
        return Trainer{model, objective, optim::Adam{.lr = 0.02}}.train(samples(),
                                                                        {.steps = steps, .samples_per_step = 96});
    };
    const auto plain = train({}, 300);
    const auto robust = train({by, 100, 0.25}, 300);
    CHECK(robust.losses[0] == doctest::Approx(plain.losses[0]));  // the radius starts at 0
    CHECK(robust.loss_before > robust.losses[0] + 0.1);           // but is whole in evaluation
    CHECK(verify::robustness(lower(robust.model), samples(), by).certified == 96);
    CHECK(verify::robustness(lower(plain.model), samples(), by).certified < 80);
    CHECK_THROWS_WITH(train({{-1}}, 1), test::Contains("not negative"));
}
