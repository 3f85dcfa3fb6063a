// The commands that take a network and a property: bound, certify, report and check.
#include <fmt/core.h>

#include <filesystem>

#include "cert/summary.hpp"
#include "cli/commands.hpp"
#include "tenon/cert/check.hpp"
#include "tenon/exchange/onnx.hpp"
#include "tenon/exchange/report.hpp"
#include "tenon/exchange/vnnlib.hpp"
#include "tenon/verify/crown.hpp"
#include "tenon/verify/proof.hpp"

namespace tenon::cli {
namespace {

using cert::outward;

struct Problem {
    Program program;
    verify::Property property;
    std::vector<verify::Ends> regions;  ///< In the shape of the network's input.

    explicit Problem(const Arguments& arguments) : program{onnx::read(arguments.network)} {
        if (program.inputs.size() != 1 || program.outputs.size() != 1)
            fail(arguments.network + ": a property is about a network with one input and one output");
        property = vnnlib::read(arguments.property);
        const Type input{dtype_of<float>, program.nodes[program.inputs[0]].type.dims};
        const std::size_t outputs = program.nodes[program.outputs[0]].type.dims.size();
        if (property.inputs != input.dims.size() || (property.outputs != outputs && property.outputs != 0)) {
            fail(fmt::format("{} declares {} inputs and {} outputs, but {} has {} and {}", arguments.property,
                             property.inputs, property.outputs, arguments.network, input.dims.size(), outputs));
        }
        if (property.regions.empty()) fail(arguments.property + ": no input meets its bounds");
        regions = verify::boxes_of(property, program);
    }
};

void summarise(Outcome& outcome, const cert::Certificate& certificate, const Program& program) {
    const cert::Range range = cert::output_range(certificate, program);
    const float round_off = cert::output_round_off(certificate, program);
    outcome.text += fmt::format("outputs lie in [{}, {}], with round-off of at most {}\n", outward(range.lo, -1),
                                outward(range.hi, 1), outward(round_off, 1));
    outcome.json.update({{"lower", range.lo}, {"upper", range.hi}, {"round_off", round_off}});
}

}  // namespace

Outcome bound(const Arguments& arguments) {
    const Problem problem{arguments};
    Outcome outcome;
    std::vector<verify::Ends> bounds(problem.regions.size());
    const auto bound_all = [&](auto plan) {
        outcome.time(arguments, [&] {
            std::ranges::transform(problem.regions, bounds.begin(),
                                   [&](const verify::Ends& region) { return plan(region); });
        });
    };
    if (arguments.method == "ibp") {
        bound_all(verify::IntervalPlan{problem.program, {.backend = arguments.backend}});
    } else {
        bound_all(
            verify::CrownPlan{problem.program,
                              {.iterations = arguments.method == "crown" ? 0 : verify::CrownPlan::alpha_iterations,
                               .backend = arguments.backend}});
    }

    const verify::Ends all = hull(bounds);
    const std::span lower{all.lower.data<float>(), all.lower.size()};
    const std::span upper{all.upper.data<float>(), all.upper.size()};
    for (std::size_t i = 0; i < lower.size(); ++i)
        outcome.text += fmt::format("Y_{} in [{}, {}]\n", i, outward(lower[i], -1), outward(upper[i], 1));
    outcome.json.update({{"method", arguments.method},
                         {"lower", std::vector(lower.begin(), lower.end())},
                         {"upper", std::vector(upper.begin(), upper.end())}});
    outcome.add_backend(arguments, problem.program);
    return outcome;
}

Outcome certify(const Arguments& arguments) {
    const Problem problem{arguments};
    const std::array region{hull(problem.regions)};
    const cert::Certificate certificate = cert::generate(problem.program, region, arguments.backend.profile);
    certificate.save(arguments.certificate);
    Outcome outcome{"wrote " + arguments.certificate + '\n', {{"certificate", arguments.certificate}}};
    summarise(outcome, certificate, problem.program);
    outcome.add_backend(arguments, problem.program);
    return outcome;
}

Outcome report(const Arguments& arguments) {
    const Problem problem{arguments};
    const auto name = [](const std::filesystem::path& file) { return file.filename().string(); };
    report::Options options{.title = name(arguments.network) + " and " + name(arguments.property),
                            .inputs = arguments.axes,
                            .backend = arguments.backend};
    options.timeout = arguments.timeout.value_or(options.timeout);
    report::write(problem.program, problem.property, arguments.outputs[0], options);
    Outcome outcome{"wrote " + arguments.outputs[0] + '\n', {{"report", arguments.outputs[0]}}};
    outcome.add_backend(arguments, problem.program);
    return outcome;
}

Outcome check(const Arguments& arguments) {
    if (verify::Proof::is_in(arguments.certificate)) return check_proof(arguments);
    const Problem problem{arguments};
    const cert::Certificate claimed = cert::Certificate::load(arguments.certificate);
    Outcome outcome{"accepted\na certificate of ranges, which does not decide the property\n",
                    {{"accepted", true}, {"kind", "certificate"}}};
    try {
        const cert::Checked checked =
            cert::check(claimed, problem.program, std::array{hull(problem.regions)}, arguments.backend.profile);
        summarise(outcome, checked.certificate(), problem.program);
    } catch (const Error& error) {
        return Outcome::rejected(error);
    }
    outcome.add_backend(arguments, problem.program);
    return outcome;
}

}  // namespace tenon::cli
