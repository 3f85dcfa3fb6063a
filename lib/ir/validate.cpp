// Checking a graph, and showing it.
#include <fmt/core.h>

#include <algorithm>

#include "tenon/ir/passes.hpp"
#include "tenon/ops/dyn.hpp"

namespace tenon::ir {
namespace {

void validate_node(const Program& program, NodeId id) {
    const Node& node = program.nodes[id];
    std::vector<Type> operands;
    for (const NodeId parent : node.parents) {
        if (parent >= id) fail(fmt::format("its parent {} does not come before it", parent));
        operands.push_back(program.nodes[parent].type);
    }
    if (!node.is_source()) {
        require_type(node.type, dyn::infer(node.op, operands), "its type");
    } else if (!operands.empty()) {
        fail("a source has no parents");
    } else if (!node.has_value()) {
        if (std::ranges::count(program.inputs, id) != 1) fail("it is not listed once among the inputs");
    } else if (!node.value.block()) {
        fail("it has no value");
    } else {
        const bool deferred = node.value.dtype() == dtype_of<double> && !visit_builtin(node.type.dtype, [](auto) {});
        require_type(node.value.type(), {deferred ? dtype_of<double> : node.type.dtype, node.type.dims}, "its value");
    }
}

}  // namespace

void validate(const Program& program) {
    for (NodeId id = 0; id < program.nodes.size(); ++id) {
        try {
            validate_node(program, id);
        } catch (const Error& error) {
            fail(program.label(id) + ": " + error.what());
        }
    }
    for (const NodeId id : program.inputs) {
        if (id >= program.nodes.size() || !program.nodes[id].op.is<source::Input>())
            fail(fmt::format("node {} is not an input", id));
    }
    for (const NodeId id : program.outputs) {
        if (id >= program.nodes.size()) fail(fmt::format("the graph returns node {}, which it does not have", id));
    }
}

std::string to_text(const Program& program) {
    std::string text;
    for (NodeId id = 0; id < program.nodes.size(); ++id) {
        const Node& node = program.nodes[id];
        text += fmt::format("%{} = {}", id, dyn::describe(node.op));
        if (!node.name.empty()) text += " " + node.name;
        if (node.op.is<source::Constant>() && node.type.dims.rank == 0) {
            visit_builtin(node.value.dtype(), [&]<class T>(T) { text += fmt::format(" {}", *node.value.data<T>()); });
        }
        for (const NodeId parent : node.parents) text += fmt::format(" %{}", parent);
        text += " : " + to_string(node.type) + "\n";
    }
    text += "return";
    for (const NodeId id : program.outputs) text += fmt::format(" %{}", id);
    return text + "\n";
}

}  // namespace tenon::ir
