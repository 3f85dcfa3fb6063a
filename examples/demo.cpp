// Train a Fashion-MNIST classifier to be provably robust, certify it, save the evidence, and check it.
#include <chrono>
#include <iomanip>
#include <iostream>
#include <tenon/tenon.hpp>

#include "fashion_mnist.hpp"
#include "robust_net.hpp"

using namespace tenon;
using example::tenth;

namespace {

/// Runs one stage, and prints how long it took.
auto stage(const char* name, const auto& work) {
    const auto start = std::chrono::steady_clock::now();
    auto result = work();
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    std::cout << std::left << std::setw(8) << name << std::fixed << std::setprecision(3) << elapsed.count() << " s  "
              << std::defaultfloat << std::setprecision(4);
    return result;
}

double percent(std::size_t part, std::size_t whole) {
    return 100 * static_cast<double>(part) / static_cast<double>(whole);
}

void run(const std::string& stem, const std::string& images) {
    const auto model = nn::build<float, 1, 28, 28>(example::robust_net, 2026);
    std::cout << model.summary() << '\n';
    const auto sets = stage("load", [&] {
        return std::array{example::fashion_mnist(images, "train"), example::fashion_mnist(images, "t10k")};
    });
    const auto& training = sets[0];
    const auto& test = sets[1];
    std::cout << training.size() << " training and " << test.size() << " test images\n";

    const std::size_t epochs = 6;
    const std::size_t steps = epochs * ((training.size() + 127) / 128);
    const Trainer trainer{model, loss::Certified{tenth, steps * 2 / 5}, optim::Adam{.lr = 3e-3}};
    const auto trained = stage("train", [&] {
        return trainer.train(
            training, {.steps = steps, .samples_per_step = 128, .schedule = optim::OneCycle{steps}, .measure = false});
    });
    std::cout << epochs << " epochs against every change of up to 0.1 in each pixel\n";

    const auto graph = lower(trained.model);
    const auto counts = stage("certify", [&] { return verify::robustness(graph, test, tenth); });
    std::cout << percent(counts.correct, counts.samples) << "% of the test images are right, and "
              << percent(counts.certified, counts.samples) << "% provably stay so, rounding included\n";

    // Intervals leave some images open. A search decides them, with a proof or a counterexample.
    const auto region_of = [&](std::size_t i) { return verify::ball(get<0>(test[i]), tenth); };
    const auto stays_right = [&](std::size_t i) {
        return [label = static_cast<std::size_t>(get<1>(test[i]).item())](auto logits) {
            return logits.is_largest(label);
        };
    };
    std::size_t image = 0;
    const verify::Proof proof = stage("prove", [&] {
        for (;; ++image) {
            if (verify::robustness(graph, std::array{test[image]}, tenth).certified == 1) continue;
            const auto verdict =
                verify::prove(graph, region_of(image), stays_right(image), {.timeout = 1, .proof = true});
            if (verdict.proof) return *verdict.proof;
        }
    });
    std::cout << "image " << image << " is the first that a search proves and intervals do not\n";

    const auto profile = backend::Profile::checked_cpu();
    stage("save", [&] {
        trained.model.save(stem + ".safetensors");
        proof.save(stem + ".proof");
        cert::generate(graph, region_of(image), profile).save(stem + ".cert.json");
        return true;
    });
    std::cout << stem << ".safetensors, .proof and .cert.json\n";

    const auto [size, checked] = stage("check", [&] {
        const auto loaded = lower(model.load(stem + ".safetensors"));
        return std::pair{
            verify::check(verify::Proof::load(stem + ".proof"), loaded, region_of(image), stays_right(image)),
            cert::check(cert::Certificate::load(stem + ".cert.json"), loaded, region_of(image), profile)};
    });
    std::cout << "accepted from the files: a proof by " << size.bounds << " bounds, and round-off of at most "
              << checked.round_off() << '\n';
}

}  // namespace

int main(int argc, char** argv) try {
    run(std::string{argc > 1 ? argv[1] : "."} + "/demo", argc > 2 ? argv[2] : example::fashion_mnist_folder);
} catch (const Error& error) {
    std::cerr << "demo: " << error.what() << "\nusage: demo [OUTPUT_FOLDER [FASHION_MNIST_FOLDER]]\n";
    return 2;
}
