// The key of a node.
#include "ir/node_key.hpp"

#include "tenon/ops/functions/arithmetic.hpp"

namespace tenon::ir {
namespace {

template <class T>
void append_bytes(std::string& key, const T* first, std::size_t count = 1) {
    key.append(reinterpret_cast<const char*>(first), count * sizeof(T));
}

}  // namespace

// A small tensor gets a new array each time that it is recorded, so its bits count.
std::string key_of(const Node& node, std::vector<NodeId> parents) {
    if (node.op.is<prim::Add, prim::Mul>()) std::ranges::sort(parents);
    std::string key;
    key.reserve(node.op.bytes().size() + 64);
    key.append(node.op.name()).append(1, '\0').append(node.op.bytes());
    append_bytes(key, parents.data(), parents.size());
    append_bytes(key, &node.type.dtype);
    if (!node.has_value()) return key;

    const Array& array = node.value;
    append_bytes(key, &array.type());
    const auto by_value = [&]<class T>(T) { append_bytes(key, array.data<T>(), array.size()); };
    if (array.size() > detail::inline_bytes / sizeof(float) || !visit_builtin(array.dtype(), by_value)) {
        const auto address = reinterpret_cast<std::uintptr_t>(array.block().get());
        append_bytes(key, &address);
    }
    return key;
}

}  // namespace tenon::ir
