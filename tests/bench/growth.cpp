// usage: growth FOLDER    Time and peak memory of whole tasks, at one size and at ten times that. Files go to FOLDER.
#include <malloc.h>

#include <chrono>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <map>

#include "workloads.hpp"

using namespace bench;

namespace {

struct Cost {
    double milliseconds = HUGE_VAL;
    double megabytes = 0;
};
using Costs = std::map<std::string, Cost>;

double status_megabytes(const std::string& field) {
    std::ifstream status{"/proc/self/status"};
    std::string word;
    while (status >> word && word != field) {
    }
    double kilobytes = 0;
    status >> kilobytes;
    return kilobytes / 1024;
}

/// The least of three runs, each on memory fresh from the system, beyond what its arguments hold.
Cost cost_of(const auto& task) {
    Cost cost;
    for (int run = 0; run < 3; ++run) {
        malloc_trim(0);
        std::ofstream{"/proc/self/clear_refs"} << 5;
        const double before = status_megabytes("VmRSS:");
        const auto start = std::chrono::steady_clock::now();
        (void)task();
        const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
        cost = {std::min(cost.milliseconds, time.count()), status_megabytes("VmHWM:") - before};
    }
    return cost;
}

template <std::size_t Hidden>
auto network() {
    return build<float, 1000>(Sequential{Linear<1000, Hidden>{}, ReLU{}, Linear<Hidden, 10>{}}, 1);
}

template <std::size_t Batch>
Cost training(const auto& model) {
    const auto batch = data::from_tensors(noise<Batch, 1000>(2), labels<Batch>());
    const Trainer trainer{model, loss::CrossEntropy{}, optim::Adam{}};
    return cost_of([&] { return trainer.train(batch, {.steps = 5, .samples_per_step = Batch, .progress = false}); });
}

/// The gradient of a chain of small layers.
Program deep_gradient(std::size_t depth) {
    const Builder builder;
    std::vector<Value> weights;
    Value x = builder.input({dtype_of<float>, {37, 37}});
    for (std::size_t i = 0; i < depth; ++i) x = tanh(dyn::matmul(x, weights.emplace_back(builder.input(x.type()))));
    return builder.finish(autograd::gradients(dyn::sum(x), weights));
}

template <std::size_t Scale>
Costs costs_at(const std::string& stem) {
    const auto model = network<10'000 * Scale>();
    const auto graph = lower(model);
    const auto x = noise<1000>(2);
    const auto region = verify::ball(x, {1e-3});
    const files::NamedArrays state{{{"x", noise<10'000 * Scale, 1000>(3).array()}}};
    files::write_npy(stem + ".npy", state.at("x"));
    files::write_safetensors(stem + ".safetensors", state);
    onnx::save(graph, stem + ".onnx");
    std::string table = "a,b\n";
    for (std::size_t i = 0; i < 500'000 * Scale; ++i) table += "0.123456,-7.25e-3\n";
    files::write_bytes(stem + ".csv", std::exchange(table, {}));

    return {
        {"weights: compile and call", cost_of([&] { return compile(graph)(x); })},
        {"weights: train", training<37>(model)},
        {"weights: IBP", cost_of([&] { return verify::ibp(graph, region); })},
        {"weights: CROWN", cost_of([&] { return verify::crown(graph, region); })},
        {"weights: certify", cost_of([&] { return cert::generate(graph, region, backend::Profile::checked_cpu()); })},
        {"batch: train", training<10'000 * Scale>(network<100>())},
        {"depth: differentiate and compile", cost_of([] { return backend::Executable{deep_gradient(1000 * Scale)}; })},
        {"file: NPY", cost_of([&] { return files::read_npy(stem + ".npy"); })},
        {"file: checkpoint", cost_of([&] { return files::read_safetensors(stem + ".safetensors"); })},
        {"file: ONNX", cost_of([&] { return onnx::read(stem + ".onnx"); })},
        {"file: CSV", cost_of([&] { return files::read_csv(stem + ".csv", 2); })}};
}

}  // namespace

int main(int argc, char** argv) {
    if (argc != 2) return 2;
    const std::string stem = argv[1] + std::string{"/growth"};
    const Costs small = costs_at<1>(stem);
    std::cout << std::fixed << std::setprecision(1);
    for (const auto& [name, large] : costs_at<10>(stem)) {
        const Cost& base = small.at(name);
        std::cout << std::left << std::setw(34) << name << std::right << std::setw(7) << base.milliseconds
                  << " ms, then" << std::setw(5) << large.milliseconds / base.milliseconds << "×" << std::setw(8)
                  << base.megabytes << " MB, then" << std::setw(5) << large.megabytes / base.megabytes << "×\n";
    }
}
