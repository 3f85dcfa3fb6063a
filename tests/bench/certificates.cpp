// Making and checking certificates of two sizes. Prints, for each: weights, median milliseconds and file bytes.
#include <chrono>
#include <filesystem>
#include <iostream>
#include <tenon/tenon.hpp>

using namespace tenon;

namespace {

double median_milliseconds(const auto& work) {
    std::array<double, 9> times{};
    for (double& time : times) {
        const auto start = std::chrono::steady_clock::now();
        (void)work();
        time = std::chrono::duration<double, std::milli>{std::chrono::steady_clock::now() - start}.count();
    }
    std::ranges::sort(times);
    return times[times.size() / 2];
}

template <std::size_t Hidden>
void time_certificate(const std::filesystem::path& file) {
    const auto model =
        nn::build<float, 784>(nn::Sequential{nn::Linear<784, Hidden>{}, nn::ReLU{}, nn::Linear<Hidden, 10>{}}, 1);
    const auto graph = lower(model);
    const auto region = verify::ball(init::uniform<Tensor<float, 784>>(2), {0.01});
    constexpr auto profile = backend::Profile::checked_cpu();

    const cert::Certificate certificate = cert::generate(graph, region, profile);
    certificate.save(file);
    std::cout << "784-" << Hidden << "-10: " << model.parameter_count << " weights, generate "
              << median_milliseconds([&] { return cert::generate(graph, region, profile); }) << " ms, check "
              << median_milliseconds([&] { return cert::check(certificate, graph, region, profile); }) << " ms, file "
              << std::filesystem::file_size(file) << " bytes\n";
    std::filesystem::remove(file);
}

}  // namespace

int main(int /*argc*/, char** argv) {
    const std::filesystem::path file = std::string{argv[0]} + ".cert.json";
    time_certificate<256>(file);
    time_certificate<2560>(file);
}
