// A Plan call and a training step allocate nothing.
#include <atomic>

#include "support/checks.hpp"
#include "tenon/tenon.hpp"

namespace {

std::atomic<std::size_t> allocations{0};

std::size_t allocations_in(const auto& work) {
    const std::size_t before = allocations;
    work();
    return allocations - before;
}

}  // namespace

// The other forms of `new` call these two, and the standard `delete` calls `free`.
// NOLINTBEGIN(misc-new-delete-overloads)
void* operator new(std::size_t bytes, std::align_val_t alignment) {
    ++allocations;
    const auto unit = static_cast<std::size_t>(alignment);
    return std::aligned_alloc(unit, (bytes / unit + 1) * unit);
}
void* operator new(std::size_t bytes) { return operator new(bytes, std::align_val_t{alignof(std::max_align_t)}); }
// NOLINTEND(misc-new-delete-overloads)

using namespace tenon;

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
