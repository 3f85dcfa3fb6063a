// One Adam step of the CNN of train_step.cpp on one thread a rank, alone or under mpirun.
#include <chrono>
#include <iostream>

#include "workloads.hpp"

using namespace bench;

int main() {
    const auto batch = data::from_tensors(noise<64, 1, 28, 28>(2), labels<64>());
    std::vector<double> times;
    auto last = std::chrono::steady_clock::now();
    const auto log = [&](const train::Step& /*step*/) {
        const auto before = std::exchange(last, std::chrono::steady_clock::now());
        times.push_back(std::chrono::duration<double, std::micro>{last - before}.count());
    };
    const auto trained = Trainer{build<float, 1, 28, 28>(cnn, 1), loss::CrossEntropy{}, optim::Adam{.lr = 1e-4}}.train(
        batch, {.steps = 300, .samples_per_step = 64, .log = log, .progress = false, .backend = {.threads = 1}});
    if (backend::rank() != 0) return 0;
    std::ranges::sort(times);
    std::cout << "median step " << times[times.size() / 2] << " us, loss " << std::hexfloat << trained.loss_after
              << "; " << trained.backend << '\n';
}
