// One Adam step of the workloads of the peers' train.py. Prints: tenon workload microseconds.
#include <chrono>
#include <iostream>
#include <tenon/tenon.hpp>

using namespace tenon;
using namespace tenon::nn;

namespace {

template <std::size_t... Lengths>
auto noise(std::uint64_t seed) {
    return init::uniform<Tensor<float, Lengths...>>(seed, -1, 1);
}

/// The median of five whole runs, each with its compilation, divided by the steps.
void time_steps(const char* name, const auto& model, auto objective, const auto& dataset, std::size_t steps) {
    const Trainer trainer{model, objective, optim::Adam{.lr = 1e-4}};
    std::array<double, 5> times{};
    for (double& time : times) {
        const auto start = std::chrono::steady_clock::now();
        (void)trainer.train(dataset, {.steps = steps, .samples_per_step = dataset.size(), .progress = false});
        time = std::chrono::duration<double, std::micro>{std::chrono::steady_clock::now() - start}.count();
    }
    std::ranges::sort(times);
    std::cout << "tenon " << name << ' ' << times[2] / static_cast<double>(steps) << '\n';
}

}  // namespace

int main() {
    time_steps("quickstart", build<float, 2>(Sequential{Linear<2, 8>{}, ReLU{}, Linear<8, 1>{}}, 1), loss::Mse{},
               data::from_tensors(noise<4, 2>(2), noise<4, 1>(3)), 100'000);
    constexpr auto mlp = Sequential{Linear<784, 256>{}, ReLU{}, Linear<256, 256>{}, ReLU{}, Linear<256, 10>{}};
    time_steps("mlp", build<float, 784>(mlp, 1), loss::CrossEntropy{},
               data::from_tensors(noise<128, 784>(2), Tensor<int, 128>::generate([](std::size_t i) { return i % 10; })),
               500);
}
