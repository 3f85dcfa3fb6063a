// Train a classifier on Fashion-MNIST, bound it on every test image, and certify its float32 arithmetic.
#include <chrono>
#include <iomanip>
#include <iostream>
#include <tenon/tenon.hpp>

using namespace tenon;

namespace {

using Image = Tensor<float, 28, 28>;

constexpr auto net = nn::Sequential{nn::Flatten{}, nn::Linear<784, 256>{}, nn::ReLU{}, nn::Linear<256, 10>{}};
constexpr verify::Perturbation one_grey_level{.epsilon = 1.0 / 255, .least = 0, .most = 1};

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

void run(const std::string& folder, const std::string& certificate_file) {
    const auto load = [&](const std::string& part) {
        return data::from_idx<Image>(folder + "/" + part + "-images-idx3-ubyte.gz",
                                     folder + "/" + part + "-labels-idx1-ubyte.gz");
    };
    const auto model = nn::build<float, 28, 28>(net, 2026);
    std::cout << model.summary() << '\n';

    const auto sets = stage("load", [&] { return std::array{load("train"), load("t10k")}; });
    const auto& training = sets[0];
    const auto& test = sets[1];
    std::cout << training.size() << " training and " << test.size() << " test images\n";

    const std::size_t epochs = 5;
    const std::size_t steps = epochs * ((training.size() + 127) / 128);
    const Trainer trainer{model, loss::CrossEntropy{}, optim::Adam{.lr = 1e-3}};
    const auto trained =
        stage("train", [&] { return trainer.train(training, {.steps = steps, .samples_per_step = 128}); });
    std::cout << epochs << " epochs, loss " << trained.loss_before << " -> " << trained.loss_after << '\n'
              << std::setw(17) << "" << trained.backend << '\n';

    const auto graph = lower(trained.model);
    const auto counts = stage("bound", [&] { return verify::robustness(graph, test, one_grey_level); });
    std::cout << "test accuracy " << percent(counts.correct, counts.samples) << "%; " << counts.certified << " of "
              << counts.samples << " certified at epsilon = 1/255\n";

    const auto profile = backend::Profile::checked_cpu();
    const auto region = verify::ball(get<0>(test[0]), one_grey_level);
    stage("certify", [&] {
        cert::generate(graph, region, profile).save(certificate_file);
        return true;
    });
    std::cout << "wrote " << certificate_file << " for the first test image\n";

    const auto checked =
        stage("check", [&] { return cert::check(cert::Certificate::load(certificate_file), graph, region, profile); });
    std::cout << "accepted: logits in [" << checked.range().lo << ", " << checked.range().hi << "], round-off at most "
              << checked.round_off() << '\n';
}

}  // namespace

int main(int argc, char** argv) try {
    run(argc > 2 ? argv[2] : "/usr/share/datasets/fashion-mnist", argc > 1 ? argv[1] : "demo.cert.json");
} catch (const Error& error) {
    std::cerr << "demo: " << error.what() << "\nusage: demo [CERTIFICATE_FILE [FASHION_MNIST_FOLDER]]\n";
    return 2;
}
