// A Plan call and a training step allocate nothing.
#include "support/allocations.hpp"
#include "support/checks.hpp"
#include "tenon/tenon.hpp"

using namespace tenon;
using test::allocations_in;

TEST_CASE("calls and steps allocate nothing") {
    const auto model =
        nn::build<float, 200>(nn::Sequential{nn::Linear<200, 100>{}, nn::ReLU{}, nn::Linear<100, 20>{}}, 1);
    const auto xs = init::uniform<Tensor<float, 100, 200>>(2);

    auto plan = compile(batch<100>(lower(model)), {.threads = 2});
    REQUIRE(plan.summary().find("2 threads") != std::string::npos);
    Tensor<float, 100, 20> logits;
    CHECK(allocations_in([&] {
              for (int call = 0; call < 5; ++call) logits = plan(xs);
          }) == 0);

    CHECK(allocations_in([&] { (void)model(xs[0]); }) > 0);  // the first call compiles
    CHECK(allocations_in([&] { CHECK(model(xs[1]) == logits[1]); }) == 0);

    const Trainer trainer{model, loss::CrossEntropy{}, optim::Adam{}};
    const auto dataset = data::from_tensors(xs, Tensor<int, 100>::generate([](std::size_t i) { return i % 20; }));
    const auto training = [&](std::size_t steps) {
        return allocations_in(
            [&] { (void)trainer.train(dataset, {.steps = steps, .samples_per_step = 48, .backend = {.threads = 2}}); });
    };
    CHECK(training(3) == training(40));
}
