// Removing the nodes that execution does not need.
#include <unordered_map>

#include "ir/rewrite.hpp"
#include "tenon/ir/passes.hpp"
#include "tenon/ops/primitives/views.hpp"

namespace tenon::ir {
namespace {

template <class T>
void append_bytes(std::string& key, const T& value) {
    key.append(reinterpret_cast<const char*>(&value), sizeof value);
}

/// Equal keys mean equal values. Single numbers are told apart by their bits, and other arrays by their address.
std::string key_of(const Node& node, const std::vector<Value>& parents) {
    std::string key = std::string{node.op.name()} + '\0';
    key += node.op.bytes();
    for (const Value& parent : parents) append_bytes(key, parent.id());
    if (node.has_value()) {
        append_bytes(key, node.type);
        const auto by_value = [&]<class T>(T) { append_bytes(key, *node.value.data<T>()); };
        if (node.value.size() != 1 || !visit_builtin(node.value.dtype(), by_value))
            append_bytes(key, node.value.block().get());
    }
    return key;
}

}  // namespace

Program simplify(const Program& program) {
    const Builder builder;
    std::unordered_map<std::string, Value> known;
    const auto merge = [&](NodeId id, const std::vector<Value>& parents) {
        const Node& node = program.nodes[id];
        if (node.op.is<prim::Alias, prim::Detach>()) return parents[0];
        Value& value = known[key_of(node, parents)];
        if (!value) value = copy_node(builder, node, parents);
        return value;
    };
    return builder.finish(pick(walk<Value>(program, inputs_like(program, builder), merge), program.outputs));
}

}  // namespace tenon::ir
