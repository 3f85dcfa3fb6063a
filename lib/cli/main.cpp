// The command line of the `tenon` program. Exit status: 0 done, 1 `check` rejected, 2 bad input or usage.
#include <CLI/CLI.hpp>
#include <filesystem>
#include <iostream>

#include "cli/commands.hpp"

namespace {

using tenon::cli::Arguments;
using tenon::cli::Outcome;

/// Fails if a file to be written is one that the command reads, or is named twice.
void protect_inputs(const Arguments& arguments, const std::vector<std::string>& written) {
    std::vector<std::string> taken = arguments.inputs;
    taken.insert(taken.end(), {arguments.network, arguments.property});
    for (const std::string& file : written) {
        for (const std::string& other : taken) {
            std::error_code absent;
            if (file == other || std::filesystem::equivalent(file, other, absent))
                tenon::fail("writing " + file + " would replace another file of this command");
        }
        taken.push_back(file);
    }
}

}  // namespace

int main(int argc, char** argv) {
    Arguments arguments;
    bool json = false;
    std::string device = "cpu";
    std::uint64_t seed = 0;
    Outcome (*chosen)(const Arguments&) = nullptr;

    CLI::App app{"Runs, bounds and certifies ONNX networks. Networks and properties may be gzipped.", "tenon"};
    app.set_version_flag("--version", "tenon " TENON_VERSION);
    app.require_subcommand(1);
    const auto command = [&](const char* name, const char* about, Outcome (*body)(const Arguments&),
                             bool has_property) {
        CLI::App* sub = app.add_subcommand(name, about)->callback([&chosen, body] { chosen = body; });
        sub->add_option("NET", arguments.network, "The network, in ONNX")->required();
        if (has_property) sub->add_option("PROP", arguments.property, "The property, in VNN-LIB")->required();
        sub->add_flag("--json", json, "Print one JSON object");
        sub->add_option("--threads", arguments.backend.threads, "0 takes every core")->check(CLI::Range(0, 1024));
        sub->add_option("--device", device, "Where to compute")->check(CLI::IsMember({"cpu"}));
        sub->add_option("--arithmetic", arguments.arithmetic, "For run: the processor's, or binary32 in software")
            ->check(CLI::IsMember({"native", "ieee"}));
        sub->add_option("--execution", arguments.execution, "For run: a compiled Plan, or node by node")
            ->check(CLI::IsMember({"graph", "eager"}));
        sub->add_option("--seed", seed, "Of random choices; these commands make none");
        sub->add_flag("--show-backend", arguments.show_backend, "Print the kernel of each node");
        return sub;
    };
    const auto repeatable = [&](CLI::App* sub) {
        sub->add_option("--repeat", arguments.repeat, "Time this many runs, without loading")
            ->check(CLI::Range(1, 100'000'000));
        return sub;
    };

    command("info", "Shapes, operations and contract coverage", tenon::cli::info, false)
        ->add_flag("--dot", arguments.dot, "Print the graph for Graphviz");
    CLI::App* run = repeatable(command("run", "Inference", tenon::cli::run, false));
    run->add_option("--input", arguments.inputs, "An NPY file for each input, in order")->allow_extra_args(false);
    run->add_option("--output", arguments.outputs, "An NPY file for each output, in order")
        ->allow_extra_args(false)
        ->required();
    repeatable(command("bound", "Output bounds over the property's inputs", tenon::cli::bound, true))
        ->add_option("--method", arguments.method, "By default crown")
        ->check(CLI::IsMember({"ibp", "crown", "alpha-crown"}));
    command("certify", "Write a numerical certificate", tenon::cli::certify, true)
        ->add_option("-o,--output", arguments.certificate, "The certificate")
        ->required();
    command("check", "Recheck a certificate", tenon::cli::check, true)
        ->add_option("FILE", arguments.certificate, "The certificate")
        ->required();
    CLI::App* emit = command("emit", "Write a C++ header for firmware", tenon::cli::emit, false);
    emit->add_option("-o,--output", arguments.outputs, "The header")->expected(1)->allow_extra_args(false)->required();
    emit->add_option("--name", arguments.name, "Its namespace; by default network");

    try {
        app.parse(argc, argv);
        protect_inputs(arguments,
                       chosen == tenon::cli::certify ? std::vector{arguments.certificate} : arguments.outputs);
        const Outcome outcome = chosen(arguments);
        std::cout << (json ? outcome.json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + '\n'
                           : outcome.text)
                  << std::flush;
        if (!std::cout) tenon::fail("cannot write to standard output");
        return outcome.status;
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? 0 : 2;
    } catch (const std::bad_alloc&) {
        std::cerr << "tenon: there is not enough memory for " << arguments.network << '\n';
        return 2;
    } catch (const std::exception& error) {
        std::cerr << "tenon: " << error.what() << '\n';
        return 2;
    }
}
