// usage: certified [EPOCHS]
// Certified training on Fashion-MNIST at epsilon = 0.1, and what the sound verifier makes of the result.
#include <chrono>
#include <iostream>
#include <tenon/tenon.hpp>

#include "../../examples/fashion_mnist.hpp"
#include "../../examples/robust_net.hpp"

using namespace tenon;

int main(int argc, char** argv) {
    const auto training = example::fashion_mnist(example::fashion_mnist_folder, "train");
    const auto test = example::fashion_mnist(example::fashion_mnist_folder, "t10k");
    const std::size_t steps = static_cast<std::size_t>((argc > 1 ? std::stod(argv[1]) : 20) * 469);

    const auto start = std::chrono::steady_clock::now();
    const Trainer trainer{nn::build<float, 1, 28, 28>(example::robust_net, 1),
                          loss::Certified{example::tenth, steps * 2 / 5}, optim::Adam{.lr = 3e-3}};
    const auto trained = trainer.train(
        training, {.steps = steps, .samples_per_step = 128, .schedule = optim::OneCycle{steps}, .measure = false});
    const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
    const verify::Robustness counts = verify::robustness(lower(trained.model), test, example::tenth);
    std::cout << "tenon certified " << 1e6 * seconds.count() / static_cast<double>(steps) << " us a step, "
              << seconds.count() << " s; of " << counts.samples << ", " << counts.correct << " correct and "
              << counts.certified << " certified\n";
}
