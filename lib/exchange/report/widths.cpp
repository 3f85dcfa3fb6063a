// How wide each method's bounds are, layer by layer.
#include <fmt/core.h>

#include "exchange/report/sections.hpp"
#include "files/markup.hpp"
#include "ir/constant_part.hpp"
#include "tenon/ir/passes.hpp"
#include "tenon/ops/primitives.hpp"
#include "tenon/verify/crown.hpp"

namespace tenon::report {
namespace {

constexpr std::size_t most_layers = 24;

/// The input, the output, and each product of a varying value with the bias that follows it; or an even choice of them.
std::vector<NodeId> layers_of(const Program& program) {
    const std::vector<bool> varies = ir::varying(program);
    std::vector<NodeId> layers;
    for (NodeId id = 0; id < program.nodes.size(); ++id) {
        const Node& node = program.nodes[id];
        const auto varying = std::ranges::count_if(node.parents, [&](NodeId parent) { return varies[parent]; });
        if (varying == 1 && node.op.is<prim::Add>() && layers.size() > 1 &&
            std::ranges::count(node.parents, layers.back()) == 1) {
            layers.back() = id;
        } else if (varies[id] && node.op.is<source::Input, prim::Matmul, prim::Conv>()) {
            layers.push_back(id);
        }
    }
    if (layers.back() != program.outputs[0]) layers.push_back(program.outputs[0]);
    std::vector<NodeId> chosen;
    const std::size_t count = std::min(layers.size(), most_layers);
    for (std::size_t i = 0; i < count; ++i)
        chosen.push_back(layers[i == 0 ? 0 : i * (layers.size() - 1) / (count - 1)]);
    return chosen;
}

/// NaN where the method finds no finite bound.
double mean_width(const Subject& subject, NodeId id, std::size_t method) try {
    Program part = subject.program;
    part.outputs = {id};
    const Builder builder;
    part = builder.finish(ir::call(part, builder, std::array{builder.input(subject.region.lower.type())}));
    const backend::Options& backend = subject.options.backend;
    const std::size_t iterations = method == 1 ? 0 : verify::CrownPlan::alpha_iterations;
    const verify::Ends ends =
        method == 0 ? verify::IntervalPlan{part, {.backend = backend}}(subject.region)
                    : verify::CrownPlan{part, {.iterations = iterations, .backend = backend}}(subject.region);
    double total = 0;
    for (std::size_t i = 0; i < ends.lower.size(); ++i)
        total += double{ends.upper.data<float>()[i]} - ends.lower.data<float>()[i];
    return total / static_cast<double>(ends.lower.size());
} catch (const Error&) {
    return std::numeric_limits<double>::quiet_NaN();
}

}  // namespace

std::string widths_section(const Subject& subject) {
    const Allowance time{subject.options.timeout};
    const std::vector<NodeId> layers = layers_of(subject.program);
    std::vector<files::Series> methods{{"IBP", {}}, {"CROWN", {}}, {"α-CROWN", {}}};
    for (std::size_t method = 0; method < methods.size(); ++method) {
        for (std::size_t i = 0; i < layers.size() && time.left() > 0; ++i)
            methods[method].points.emplace_back(i, mean_width(subject, layers[i], method));
    }

    std::string table = "<table><tr><th>Layer<th>Node";
    for (const files::Series& method : methods) table += "<th class=\"number\">" + method.name;
    for (std::size_t i = 0; i < layers.size(); ++i) {
        table += fmt::format("\n<tr><td>{0}<td><a href=\"#n{1}\">{1}</a> {2}", i, layers[i],
                             files::escaped(subject.program.nodes[layers[i]].op.name()));
        for (const auto& [name, points] : methods) {
            table +=
                "<td class=\"number\">" + (i >= points.size()             ? "out of time"
                                           : std::isnan(points[i].second) ? "no bound"
                                                                          : fmt::format("{:.4g}", points[i].second));
        }
    }
    return "<h2>Bounds by layer</h2>\n<p>The mean width of the bounds on a layer's elements, before its activation. "
           "Layer 0 is the input, and the last is the output.</p>\n<div class=\"beside\">" +
           files::line_chart("Bound width by layer", "layer", "mean width", methods) + table + "</table></div>\n";
}

}  // namespace tenon::report
