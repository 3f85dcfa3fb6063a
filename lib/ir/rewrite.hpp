// The walk that graph-to-graph transforms share.
#pragma once

#include <range/v3/range/conversion.hpp>
#include <range/v3/view/transform.hpp>

#include "tenon/ops/dyn.hpp"

namespace tenon::ir {

/// The entries of `table` at the given nodes.
template <class Entry>
std::vector<Entry> pick(const std::vector<Entry>& table, const std::vector<NodeId>& ids) {
    return ids | ranges::views::transform([&](NodeId id) { return table[id]; }) | ranges::to_vector;
}

/// An entry for each node: `arguments` for the inputs, and `step(id, entries of the parents)` for the others.
template <class Entry, std::invocable<NodeId, const std::vector<Entry>&> Step>
std::vector<Entry> walk(const Program& program, std::span<const Entry> arguments, Step step) {
    if (arguments.size() != program.inputs.size()) {
        fail("the graph takes " + std::to_string(program.inputs.size()) + " arguments, not " +
             std::to_string(arguments.size()));
    }
    std::vector<Entry> table(program.nodes.size());
    for (std::size_t i = 0; i < arguments.size(); ++i) table[program.inputs[i]] = arguments[i];
    for (NodeId id = 0; id < table.size(); ++id) {
        if (!program.nodes[id].op.is<source::Input>()) table[id] = step(id, pick(table, program.nodes[id].parents));
    }
    return table;
}

/// A copy of `node` in `builder`, with other parents of the same types.
inline Value copy_node(const Builder& builder, Node node, const std::vector<Value>& parents) {
    std::ranges::transform(parents, node.parents.begin(), &Value::id);
    return builder.append(std::move(node));
}

/// New inputs in `builder` like those of `program`, each with the `leading` axes in front.
inline std::vector<Value> inputs_like(const Program& program, const Builder& builder, const Dims& leading = {}) {
    std::vector<Value> inputs;
    for (const NodeId id : program.inputs) {
        const Node& node = program.nodes[id];
        inputs.push_back(builder.input({node.type.dtype, leading + node.type.dims}, node.name));
    }
    return inputs;
}

/// For matrices a and b, the product over each `block` of their terms, along a new first axis.
inline Value block_products(const Value& a, const Value& b, std::size_t block) {
    const std::size_t blocks = b.dims()[0] / block;
    return dyn::matmul(dyn::transpose(dyn::reshape(dyn::transpose(a), {blocks, block, a.dims()[0]})),
                       dyn::reshape(b, {blocks, block, b.dims()[1]}));
}

}  // namespace tenon::ir
