// The graph as a table of nodes, with its edges drawn down the margin.
#include <fmt/core.h>

#include "cert/summary.hpp"
#include "exchange/report/sections.hpp"
#include "files/markup.hpp"
#include "tenon/cert/check.hpp"
#include "tenon/ops/dyn.hpp"

namespace tenon::report {
namespace {

using files::escaped;

constexpr std::size_t most_rows = 5000;
constexpr std::size_t row_height = 24;  // as in the page's style
constexpr std::size_t lane_width = 12;

/// A value runs down a lane of its own until its last use.
std::string edges(const Program& program, std::size_t rows) {
    std::vector<std::size_t> uses = program.use_counts();
    std::vector<std::size_t> lane(rows);
    std::vector<bool> busy;
    const auto x = [&](NodeId id) { return lane[id] * lane_width + lane_width / 2; };
    const auto y = [](NodeId id) { return (id + 1) * row_height + row_height / 2; };
    std::string lines;
    std::string dots;
    for (NodeId id = 0; id < rows; ++id) {
        const Node& node = program.nodes[id];
        for (const NodeId parent : node.parents) busy[lane[parent]] = --uses[parent] > 0;
        lane[id] = static_cast<std::size_t>(std::find(busy.begin(), busy.end(), false) - busy.begin());
        busy.resize(std::max(busy.size(), lane[id] + 1));
        busy[lane[id]] = true;
        for (const NodeId parent : node.parents) {
            lines +=
                fmt::format("M{0} {1}V{2}Q{0} {4} {3} {4}", x(parent), y(parent), y(id) - row_height / 2, x(id), y(id));
        }
        dots += fmt::format(R"(<circle cx="{}" cy="{}" r="4"{}/>)", x(id), y(id),
                            node.has_value() ? R"( fill="#fff")" : "");
    }
    return fmt::format(
        R"(<svg width="{}" height="{}" fill="#0072b2" stroke="#0072b2"><path d="{}" fill="none"/>{}</svg>)",
        busy.size() * lane_width, (rows + 1) * row_height, lines, dots);
}

}  // namespace

std::string graph_section(const Subject& subject) {
    const Program& program = subject.program;
    const backend::Profile& profile = subject.options.backend.profile;
    std::string note;
    std::vector<cert::Row> ranges;
    try {
        cert::Certificate certificate = cert::generate(program, std::array{subject.region}, profile);
        ranges = std::move(certificate.ranges);
        note = fmt::format(
            "Ranges and round-off are those of the certificate for the profile <code>{}</code>. They come from "
            "intervals, so the other methods are tighter.<br>Graph <code>{}</code><br>Weights <code>{}</code>",
            escaped(profile.name), certificate.digests.graph, certificate.digests.weights);
    } catch (const Error& error) {
        note = "There is no certificate: " + escaped(error.what());
    }
    const std::size_t rows = std::min(program.nodes.size(), most_rows);
    if (rows < program.nodes.size())
        note += fmt::format("<br>These are the first {} of {} nodes.", rows, program.nodes.size());
    std::vector<std::string> kernels(program.nodes.size());
    for (const backend::AuditRow& row : backend::audit(program, profile))
        kernels[row.node] = row.kernel + (row.order == "none" ? "" : ", " + row.order);

    std::string table = R"(<table><tr><th>Node<th>Operation<th>Shape<th class="number">From<th class="number">To)"
                        R"(<th class="number">Round-off<th>Kernel)";
    for (NodeId id = 0; id < rows; ++id) {
        const Node& node = program.nodes[id];
        table += fmt::format("\n<tr id=\"n{0}\"><td>{0}<td title=\"{1}\">{2} <i>{3}</i><td>{4}", id,
                             escaped(dyn::describe(node.op) + ' ' + node.name), escaped(node.op.name()),
                             escaped(node.name), escaped(to_string(node.type)));
        const auto number = [&](float cert::Range::* end, int direction) {
            return ranges.empty() ? ""
                                  : cert::outward(end ? ranges[id].enclosure.*end : ranges[id].round_off, direction, 5);
        };
        table += fmt::format(R"(<td class="number">{}<td class="number">{}<td class="number">{}<td>{})",
                             number(&cert::Range::lo, -1), number(&cert::Range::hi, 1), number(nullptr, 1),
                             escaped(kernels[id]));
    }
    return fmt::format("<h2>The graph</h2>\n<p>{}</p>\n<div class=\"graph\">{}\n{}</table></div>\n", note,
                       edges(program, rows), table);
}

}  // namespace tenon::report
