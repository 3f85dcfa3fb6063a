// Holding an execution against a checked certificate. The checker does not depend on this.
#include <fmt/core.h>

#include <numeric>

#include "cert/sources.hpp"
#include "ir/rewrite.hpp"
#include "tenon/cert/checked.hpp"
#include "tenon/ir/execution.hpp"
#include "tenon/ir/software_types.hpp"

namespace tenon::cert {
namespace {

void require_assumed(const Checked& checked, NodeId id, const Array& value) {
    const Program& program = checked.program();
    require_type(value.type(), program.nodes[id].type, "the value of " + program.label(id));
    if (const verify::Ends* range = range_of(checked.sources(), id))
        require_inside(program, id, value, *range, "its source's range");
}

void require_arguments(const Checked& checked, std::span<const Array> arguments) {
    const std::vector<NodeId>& inputs = checked.program().inputs;
    if (arguments.size() != inputs.size())
        fail(fmt::format("the graph takes {} arguments, not {}", inputs.size(), arguments.size()));
    for (std::size_t i = 0; i < inputs.size(); ++i) require_assumed(checked, inputs[i], arguments[i]);
}

}  // namespace

Replay replay_values(const Checked& checked, std::vector<Array> values) {
    const Program& program = checked.program();
    if (values.size() != program.nodes.size())
        fail(fmt::format("the graph has {} nodes, but {} values are given", program.nodes.size(), values.size()));
    for (const Row& row : checked.certificate().ranges) {
        require_assumed(checked, row.node, values[row.node]);
        const verify::Ends ends{Tensor<float>{row.enclosure.lo}.array(), Tensor<float>{row.enclosure.hi}.array()};
        require_inside(program, row.node, values[row.node], ends, "its row");
    }
    std::vector<Array> results = ir::pick(values, program.outputs);
    return {std::move(values), std::move(results)};
}

Replay replay(const Checked& checked, std::span<const Array> arguments) {
    require_arguments(checked, arguments);
    std::vector<Array> values =
        ir::evaluate(checked.program(), ir::arithmetic<Binary32>(), checked.profile(), arguments);
    for (Array& value : values) {
        if (value.dtype().is_real()) value = ir::arithmetic<float>().convert(value);
    }
    return replay_values(checked, std::move(values));
}

Replay replay_native(const Checked& checked, std::span<const Array> arguments, backend::Options options) {
    require_arguments(checked, arguments);
    Program exposed = checked.program();
    exposed.outputs.resize(exposed.nodes.size());
    std::iota(exposed.outputs.begin(), exposed.outputs.end(), NodeId{0});
    options.profile = checked.profile();
    backend::Executable plan{exposed, options};
    if (plan.audit() != checked.certificate().audit) fail("the Plan's audit is not the certificate's");

    std::vector<const void*> inputs;
    for (const Array& argument : arguments) inputs.push_back(argument.block().get());
    const std::span<const Array> values = plan.run(inputs);
    return replay_values(checked, {values.begin(), values.end()});
}

}  // namespace tenon::cert
