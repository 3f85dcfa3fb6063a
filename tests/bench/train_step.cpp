// One Adam step of the workloads of the peers' train.py. Prints: tenon workload microseconds.
#include <chrono>
#include <iostream>

#include "timing.hpp"
#include "workloads.hpp"

using namespace bench;

namespace {

/// The median of three whole runs, each with its compilation, divided by the steps.
void time_steps(const char* name, const auto& model, auto objective, const auto& dataset, std::size_t steps) {
    if (!wanted(name)) return;
    const Trainer trainer{model, objective, optim::Adam{.lr = 1e-4}};
    std::array<double, 3> times{};
    for (double& time : times) {
        const auto start = std::chrono::steady_clock::now();
        (void)trainer.train(dataset, {.steps = steps, .samples_per_step = dataset.size(), .progress = false});
        time = std::chrono::duration<double, std::micro>{std::chrono::steady_clock::now() - start}.count();
    }
    std::ranges::sort(times);
    std::cout << "tenon " << name << ' ' << times[1] / static_cast<double>(steps) << '\n';
}

}  // namespace

int main() {
    time_steps("quickstart", build<float, 2>(Sequential{Linear<2, 8>{}, ReLU{}, Linear<8, 1>{}}, 1), loss::Mse{},
               data::from_tensors(noise<4, 2>(2), noise<4, 1>(3)), 200'000);
    constexpr auto mlp = Sequential{Linear<784, 256>{}, ReLU{}, Linear<256, 256>{}, ReLU{}, Linear<256, 10>{}};
    time_steps("mlp", build<float, 784>(mlp, 1), loss::CrossEntropy{},
               data::from_tensors(noise<128, 784>(2), labels<128>()), 2000);

    time_steps("cnn", build<float, 1, 28, 28>(cnn, 1), loss::CrossEntropy{},
               data::from_tensors(noise<64, 1, 28, 28>(2), labels<64>()), 500);

    constexpr auto block = TransformerBlock<128, 4, 512>{};
    time_steps("transformer", build<float, 64, 128>(Sequential{block, block}, 1), loss::Mse{},
               data::from_tensors(noise<16, 64, 128>(2), noise<16, 64, 128>(3)), 150);

    constexpr auto field =
        Sequential{Linear<2, 32>{}, Tanh{}, Linear<32, 32>{}, Tanh{}, Linear<32, 32>{}, Tanh{}, Linear<32, 1>{}};
    const auto burgers = [](auto u, auto at) {
        using autograd::derivative;
        const Tensor<float, 2> x{1, 0};
        const Tensor<float, 2> t{0, 1};
        const float viscosity = 0.01F / std::numbers::pi_v<float>;
        return mean(
            square(derivative(u, at, {t}) + u(at) * derivative(u, at, {x}) - viscosity * derivative(u, at, {x, x})));
    };
    time_steps("pinn", build<float, 2>(field, 1), burgers, data::from_tensors(noise<1024, 2>(2)), 2000);
}
