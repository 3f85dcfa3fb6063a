// Making and checking sources.
#include "cert/sources.hpp"

#include <fmt/core.h>

#include "tenon/ops/primitives/training.hpp"
#include "tenon/scalar/software.hpp"
#include "verify/ends.hpp"

namespace tenon::cert {
namespace {

std::vector<float> rounded(const Array& value, Rounding rounding) {
    std::vector<float> result(value.size());
    soft::convert(value.dtype(), value.block().get(), dtype_of<float>, result.data(), result.size(), rounding);
    return result;
}

}  // namespace

Sources input_sources(const Program& program, std::span<const verify::Ends> regions) {
    if (regions.size() != program.inputs.size())
        fail(fmt::format("the graph has {} inputs, but {} regions are given", program.inputs.size(), regions.size()));
    Sources sources;
    for (std::size_t i = 0; i < regions.size(); ++i) sources.push_back({program.inputs[i], regions[i]});
    return sources;
}

Sources with_parameters(Sources sources, const Program& program, double radius) {
    for (NodeId id = 0; id < program.nodes.size(); ++id) {
        const Node& node = program.nodes[id];
        if (!node.op.is<source::Parameter>() || node.type.dtype != dtype_of<float>) continue;
        sources.push_back({id, verify::ball_ends(node.value.data<float>(), node.type.dims, {radius})});
    }
    return sources;
}

bool takes_source(const Node& node) { return node.is_source() || node.op.is<prim::Noise>(); }

Sources canonical(const Program& program, std::span<const Source> sources) {
    Sources sorted(sources.begin(), sources.end());
    std::ranges::sort(sorted, {}, &Source::node);
    for (std::size_t i = 0; i < sorted.size(); ++i) {
        const auto& [id, range] = sorted[i];
        if (id >= program.nodes.size()) fail(fmt::format("a source names node {}, which the graph does not have", id));
        const Node& node = program.nodes[id];
        if (!takes_source(node)) fail("a source names " + program.label(id) + ", which is computed from other nodes");
        if (i > 0 && sorted[i - 1].node == id) fail(program.label(id) + " has two sources");
        try {
            verify::require_region(range, node.type.dims);
        } catch (const Error& error) {
            fail("the source of " + program.label(id) + ": " + error.what());
        }
        if (node.has_value()) require_inside(program, id, node.value, range, "its source's range");
    }
    for (const NodeId id : program.inputs) {
        if (range_of(sorted, id) == nullptr) fail(program.label(id) + " has no source");
    }
    return sorted;
}

const verify::Ends* range_of(const Sources& sources, NodeId node) {
    const auto found = std::ranges::lower_bound(sources, node, {}, &Source::node);
    return found != sources.end() && found->node == node ? &found->range : nullptr;
}

void require_inside(const Program& program, NodeId node, const Array& value, const verify::Ends& range,
                    std::string_view what) {
    // The ends are binary32 numbers, so a value is between them just if its roundings down and up are.
    const StandardArithmetic standard;
    const std::vector<float> down = rounded(value, Rounding::downward);
    const std::vector<float> up = rounded(value, Rounding::upward);
    const auto* lower = range.lower.data<float>();
    const auto* upper = range.upper.data<float>();
    for (std::size_t i = 0; i < down.size(); ++i) {
        const std::size_t at = range.lower.dims().rank == 0 ? 0 : i;
        if (lower[at] <= down[i] && up[i] <= upper[at]) continue;
        fail(fmt::format("element {} of {} is {}, outside {} [{}, {}]", i, program.label(node), down[i], what,
                         lower[at], upper[at]));
    }
}

}  // namespace tenon::cert
