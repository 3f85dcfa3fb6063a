// One model under many threads. `./dev sanitize` runs this under ThreadSanitizer, and `./dev cross` on AArch64.
#include <latch>
#include <thread>

#include "support/checks.hpp"
#include "tenon/autograd/functions.hpp"
#include "tenon/nn/layers.hpp"
#include "tenon/tensor.hpp"

using namespace tenon;

namespace {

constexpr nn::Sequential net{nn::TransformerBlock<64, 2, 300>{}, nn::Linear<64, 3>{}, nn::Tanh{}};
using Sample = Tensor<float, 48, 64>;

}  // namespace

TEST_CASE("threads share one model and its graph, from the first call on") {
    constexpr std::size_t count = 3;
    const auto model = nn::build<float, 48, 64>(net, 1);
    const auto graph = lower(model);
    std::array<std::vector<decltype(model)::Output>, count> results;
    std::latch start{count};
    {
        std::vector<std::jthread> threads;
        for (std::size_t i = 0; i < count; ++i) {
            threads.emplace_back([&, i] {
                const auto x = init::uniform<Sample>(i);
                start.arrive_and_wait();
                for (int call = 0; call < 5; ++call)
                    results[i].push_back(call % 2 == 0 ? model(x) : nn::Model{model}(x));
                results[i].push_back(compile(graph, {.threads = 2})(x));
            });
        }
    }
    auto plan = compile(graph, {.threads = 3});
    CHECK(plan.summary().find("3 threads") != std::string::npos);
    for (std::size_t i = 0; i < count; ++i) CHECK(results[i] == std::vector(6, plan(init::uniform<Sample>(i))));
}

TEST_CASE("a gradient has the same bits on any number of threads") {
    const auto model = nn::build<float, 48, 64>(net, 1);
    const auto graph = autograd::gradient(trace<Sample>([&](auto x) { return sum(model(x)); }));
    const Sample slope = compile(graph, {.threads = 1})(init::normal<Sample>(2));
    CHECK(slope == compile(graph, {.threads = 3})(init::normal<Sample>(2)));
    std::uint64_t digest = 0;
    for (const float x : slope) digest = rng::mix(digest + std::bit_cast<std::uint32_t>(x));
    MESSAGE("digest ", digest);
}
