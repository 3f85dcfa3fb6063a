// The untyped side of a model's state.
#include "tenon/nn/model.hpp"

namespace tenon::nn {

std::string detail::part_name(const std::string& prefix, std::string_view name, std::size_t position) {
    return prefix + (prefix.empty() ? "" : ".") + (name.empty() ? std::to_string(position) : std::string{name});
}

std::vector<Value> detail::parameter_nodes(const Builder& builder, const std::vector<Slot>& slots,
                                           const std::vector<Array>& state) {
    std::vector<Value> nodes;
    nodes.reserve(slots.size());
    for (std::size_t i = 0; i < slots.size(); ++i) nodes.push_back(builder.parameter(slots[i].name, state[i]));
    return nodes;
}

}  // namespace tenon::nn
