// Removing the nodes that execution does not need.
#include <unordered_map>

#include "ir/node_key.hpp"
#include "ir/rewrite.hpp"
#include "tenon/ir/passes.hpp"
#include "tenon/ops/primitives/views.hpp"

namespace tenon::ir {

Program simplify(const Program& program) {
    const Builder builder;
    std::unordered_map<std::string, Value> known;
    const auto merge = [&](NodeId id, const std::vector<Value>& parents) {
        const Node& node = program.nodes[id];
        if (node.op.is<prim::Alias, prim::Detach>()) return parents[0];
        Value& value = known[key_of(node, parents | ranges::views::transform(&Value::id) | ranges::to_vector)];
        if (!value) value = copy_node(builder, node, parents);
        return value;
    };
    return builder.finish(pick(walk<Value>(program, inputs_like(program, builder), merge), program.outputs));
}

}  // namespace tenon::ir
