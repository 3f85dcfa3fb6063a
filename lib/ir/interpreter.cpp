// The interpreter's walk.
#include "tenon/ir/interpreter.hpp"

#include "ir/rewrite.hpp"

namespace tenon::ir {

std::vector<Array> evaluate(const Program& program, const Arithmetic& reals, const Policy& policy,
                            std::span<const Array> arguments) {
    const StandardArithmetic standard;
    std::vector<const Arithmetic*> tables;
    for (NodeId id = 0; id < program.nodes.size(); ++id) {
        const Node& node = program.nodes[id];
        const Arithmetic* table = node.type.dtype.is_real() ? &reals : builtin_arithmetic(node.type.dtype);
        if (table == nullptr || (!node.is_source() && table->kernel(node.op) == nullptr)) {
            fail(program.label(id) + " cannot be computed in " +
                 to_string(table != nullptr ? table->dtype : node.type.dtype));
        }
        tables.push_back(table);
    }

    std::vector<Array> converted(arguments.begin(), arguments.end());
    for (std::size_t i = 0; i < std::min(converted.size(), program.inputs.size()); ++i) {
        const NodeId id = program.inputs[i];
        converted[i] = tables[id]->convert(converted[i]);
        require_type(converted[i].type(), {tables[id]->dtype, program.nodes[id].type.dims},
                     "argument " + std::to_string(i));
    }

    return walk<Array>(program, converted, [&](NodeId id, const std::vector<Array>& parents) {
        const Node& node = program.nodes[id];
        const Arithmetic& table = *tables[id];
        if (node.has_value()) return table.convert(node.value);
        auto block = table.allocate(node.type.dims.size());
        Operands operands{block.get(), &node.type.dims, {}, {}};
        for (std::size_t i = 0; i < parents.size(); ++i) {
            operands.in[i] = parents[i].block().get();
            operands.in_dims[i] = &parents[i].dims();
        }
        table.kernel(node.op)(node.op, policy, operands);
        return Array{{table.dtype, node.type.dims}, std::move(block)};
    });
}

}  // namespace tenon::ir
