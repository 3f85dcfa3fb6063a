// Cutting a graph into stages.
#include "verify/linear/stages.hpp"

#include <map>

#include "ir/rewrite.hpp"
#include "tenon/ir/passes.hpp"

namespace tenon::verify::linear {

Stages::Stages(const Program& whole, const backend::Options& options) {
    const Program program = ir::simplify(whole);
    const std::size_t count = program.nodes.size();
    // Level 0 holds what depends on no input, and level s + 1 is stage s.
    std::vector<std::size_t> level(count);
    for (std::size_t i = 0; i < program.inputs.size(); ++i) level[program.inputs[i]] = i / 2 + 1;
    std::vector<bool> kept(count);
    for (NodeId id = 0; id < count; ++id) {
        const std::vector<NodeId>& parents = program.nodes[id].parents;
        for (const NodeId parent : parents) level[id] = std::max(level[id], level[parent]);
        for (const NodeId parent : parents)
            kept[parent] = kept[parent] || (level[parent] > 0 && level[parent] < level[id]);
    }
    for (const auto* ids : {&program.inputs, &program.outputs}) {
        for (const NodeId id : *ids) kept[id] = true;
    }

    std::vector<std::vector<NodeId>> computed(program.inputs.size() / 2 + 1);
    std::vector<void*> addresses(count);
    for (NodeId id = 0; id < count; ++id) {
        const Node& node = program.nodes[id];
        if (kept[id]) {
            memory_.push_back(node.has_value() ? node.value.block()
                                               : tenon::detail::allocate<std::byte>(node.type.dims.size() *
                                                                                    node.type.dtype.bits / 8));
            addresses[id] = const_cast<void*>(memory_.back().get());
        }
        if (!node.is_source() && (kept[id] || level[id] > 0)) computed[level[id]].push_back(id);
    }

    for (std::size_t own = 0; own < computed.size(); ++own) {
        const Builder builder;
        std::vector<const void*> inputs;
        std::map<NodeId, Value> values;
        const auto copy = [&](const auto& self, NodeId id) -> Value {
            if (const auto found = values.find(id); found != values.end()) return found->second;
            const Node& node = program.nodes[id];
            if (level[id] > 0 && (level[id] < own || node.is_source())) {
                inputs.push_back(addresses[id]);
                return values[id] = builder.input(node.type);
            }
            std::vector<Value> parents;
            for (const NodeId parent : node.parents) parents.push_back(self(self, parent));
            return values[id] = ir::copy_node(builder, node, parents);
        };
        std::vector<Value> results;
        std::vector<void*> outputs;
        for (const NodeId id : computed[own]) {
            const Value value = copy(copy, id);
            if (!kept[id]) continue;
            results.push_back(value);
            outputs.push_back(addresses[id]);
        }
        stages_.push_back({backend::Executable{builder.finish(results), options}, inputs, outputs});
    }
    run(0);
    stages_.erase(stages_.begin());

    for (const NodeId id : program.inputs) inputs_.push_back(static_cast<float*>(addresses[id]));
    for (const NodeId id : program.outputs) {
        outputs_.push_back(static_cast<const float*>(addresses[id]));
        output_stages_.push_back(std::max<std::size_t>(level[id], 1) - 1);
    }
}

}  // namespace tenon::verify::linear
