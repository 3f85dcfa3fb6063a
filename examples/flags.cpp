// Parsing the examples' flags, compiled once.
#include "flags.hpp"

#include <openssl/sha.h>

#include <CLI/CLI.hpp>
#include <iomanip>
#include <iostream>
#include <tenon/backend/ranks.hpp>

namespace example {

using tenon::train::Arithmetic;
using tenon::train::Execution;

tenon::train::Options Flags::applied_to(tenon::train::Options options) const {
    options.steps = steps;
    options.seed = seed;
    options.execution = execution;
    options.arithmetic = arithmetic;
    options.backend = backend;
    return options;
}

void Flags::print(const tenon::train::Report& report) const {
    std::cout << report.summary() << '\n';
    if (show_backend) std::cout << report.backend << '\n';
}

std::string digest(std::span<const tenon::Array> arrays) {
    std::vector<unsigned char> bytes;
    for (const tenon::Array& array : arrays) {
        const auto* first = static_cast<const unsigned char*>(array.block().get());
        bytes.insert(bytes.end(), first, first + array.size() * (array.dtype().bits / 8));
    }
    std::array<unsigned char, SHA256_DIGEST_LENGTH> hash{};
    SHA256(bytes.data(), bytes.size(), hash.data());
    std::ostringstream text;
    for (const int byte : std::span{hash}.first(8)) text << std::hex << std::setfill('0') << std::setw(2) << byte;
    return text.str();
}

int run(int argc, char** argv, const Lesson& lesson, void (*body)(const Flags&)) {
    Flags flags;
    flags.steps = lesson.steps;
    flags.data = lesson.data;
    std::string device = "cpu";
    std::string arithmetic = "native";
    std::string execution = "graph";
    const CLI::Validator whole{[](const std::string& text) {
                                   const bool digits = text.find_first_not_of("0123456789") == std::string::npos;
                                   return digits ? "" : text + " is not a whole number";
                               },
                               ""};

    CLI::App app{lesson.about};
    app.option_defaults()->always_capture_default();
    if (lesson.steps != 0) {
        app.add_option("--steps", flags.steps, "Optimizer updates")
            ->check(whole)
            ->check(CLI::Range(std::size_t{1}, tenon::train::step_limit));
        app.add_option("--simd", flags.backend.simd, "The instruction set; by default the first")
            ->check(CLI::IsMember(tenon::backend::simd_targets()));
    }
    if (!lesson.data.empty()) app.add_option("--data", flags.data, "Where the data is");
    app.add_option("--threads", flags.backend.threads, "0 takes every core")->check(whole);
    app.add_option("--device", device, "Where to compute")->check(CLI::IsMember({"cpu"}));
    app.add_option("--arithmetic", arithmetic, "The processor's, or binary32 in software")
        ->check(CLI::IsMember({"native", "ieee"}));
    app.add_option("--execution", execution, "A compiled Plan, or node by node")
        ->check(CLI::IsMember({"graph", "eager"}));
    app.add_option("--seed", flags.seed, "Of the weights, the data order and dropout")->check(whole);
    app.add_flag("--show-backend", flags.show_backend, "Print the kernels that ran");
    try {
        app.parse(argc, argv);
        flags.arithmetic = arithmetic == "ieee" ? Arithmetic::ieee : Arithmetic::native;
        flags.execution = execution == "eager" ? Execution::eager : Execution::graph;
        if (tenon::backend::rank() != 0) std::cout.rdbuf(nullptr);  // under mpirun, one rank speaks
        body(flags);
        return 0;
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? 0 : 2;
    } catch (const tenon::Error& error) {
        std::cerr << "error: " << error.what() << '\n';
        return 2;
    }
}

}  // namespace example
