// The command line of the `tenon` program. Exit status: 0 done, 1 `check` rejected, 2 bad input or usage,
// 130 interrupted.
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
        if (file.empty()) continue;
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
    std::string device = "cpu";
    Outcome (*chosen)(const Arguments&) = nullptr;

    CLI::App app{"Runs, bounds, certifies and verifies ONNX networks. Networks and properties may be gzipped.",
                 "tenon"};
    app.set_version_flag("--version", "tenon " TENON_VERSION);
    app.require_subcommand(1);
    const auto command = [&](const char* name, const char* about, Outcome (*body)(const Arguments&),
                             bool has_property) {
        CLI::App* sub = app.add_subcommand(name, about)->callback([&chosen, body] { chosen = body; });
        sub->add_option("NET", arguments.network, "The network, in ONNX")->required();
        if (has_property) sub->add_option("PROP", arguments.property, "The property, in VNN-LIB")->required();
        sub->add_flag("--json", arguments.json, "Print one JSON object");
        sub->add_option("--threads", arguments.backend.threads, "0 takes every core")->check(CLI::Range(0, 1024));
        sub->add_option("--device", device, "Where to compute")->check(CLI::IsMember({"cpu"}));
        sub->add_option("--arithmetic", arguments.arithmetic, "For run: the processor's, or binary32 in software")
            ->check(CLI::IsMember({"native", "ieee"}));
        sub->add_option("--execution", arguments.execution, "For run: a compiled Plan, or node by node")
            ->check(CLI::IsMember({"graph", "eager"}));
        sub->add_option("--seed", arguments.seed, "Of the starting points of verify's attack");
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
    const auto with_semantics = [&](CLI::App* sub) {
        sub->add_option("--semantics", arguments.semantics, "real: about the exact network alone")
            ->check(CLI::IsMember({"binary32", "real"}));
        return sub;
    };
    CLI::App* verify =
        with_semantics(command("verify", "Decide a property, or a list of them", tenon::cli::decide, true));
    verify->get_option("NET")->description("The network, in ONNX; or alone, an instances.csv");
    verify->get_option("PROP")->required(false);
    verify->add_option("--timeout", arguments.timeout, "In seconds; by default a list's own, or 300")
        ->check(CLI::NonNegativeNumber);
    verify->add_flag("--no-attack", arguments.no_attack, "Leave out the gradient attack");
    verify->add_option("--split", arguments.splitting, "What to branch on")
        ->check(CLI::IsMember({"automatic", "inputs", "neurons"}));
    verify->add_option("--result", arguments.result,
                       "Also write the verdict here; for a list, a table that a rerun goes on from");
    verify->add_option("--proof", arguments.proof,
                       "Write the proof here; for a list, a folder for proofs and witnesses");
    with_semantics(command("check", "Recheck a certificate or a proof", tenon::cli::check, true))
        ->add_option("FILE", arguments.certificate, "The certificate or the proof")
        ->required();
    const auto writing = [&](const char* what, CLI::App* sub) {
        sub->add_option("-o,--output", arguments.outputs, what)->expected(1)->allow_extra_args(false)->required();
        return sub;
    };
    writing("The header", command("emit", "Write a C++ header for firmware", tenon::cli::emit, false))
        ->add_option("--name", arguments.name, "Its namespace; by default network");
    CLI::App* report = writing("The page", command("report", "Write a page of pictures", tenon::cli::report, true));
    report->add_option("--timeout", arguments.timeout, "In seconds, for each of three parts; by default 20")
        ->check(CLI::NonNegativeNumber);
    report->add_option("--inputs", arguments.axes, "The two inputs of the map; by default the widest");

    try {
        app.parse(argc, argv);
        protect_inputs(arguments, chosen == tenon::cli::certify  ? std::vector{arguments.certificate}
                                  : chosen == tenon::cli::decide ? std::vector{arguments.result, arguments.proof}
                                                                 : arguments.outputs);
        const Outcome outcome = chosen(arguments);
        std::cout << (arguments.json && !outcome.json.is_null()
                          ? outcome.json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + '\n'
                          : tenon::cli::printable(outcome.text, true))
                  << std::flush;
        if (!std::cout) tenon::fail("cannot write to standard output");
        if (outcome.abandons) std::_Exit(outcome.status);
        return outcome.status;
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? 0 : 2;
    } catch (const std::bad_alloc&) {
        std::cerr << "tenon: there is not enough memory for " << arguments.network << '\n';
        return 2;
    } catch (const std::exception& error) {
        std::cerr << "tenon: " << tenon::cli::printable(error.what(), true) << '\n';
        return 2;
    }
}
