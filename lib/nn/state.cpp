// The untyped side of a model's state.
#include <fmt/ranges.h>

#include "tenon/nn/model.hpp"

namespace tenon::nn {

std::string detail::part_name(const std::string& prefix, std::string_view name, std::size_t position) {
    return prefix + (prefix.empty() ? "" : ".") + (name.empty() ? std::to_string(position) : std::string{name});
}

std::string detail::with_sizes(std::string_view name, std::initializer_list<std::size_t> sizes) {
    return fmt::format("{}({})", name, fmt::join(sizes, ", "));
}

void detail::add_slot(std::vector<Slot>& slots, const std::string& prefix, std::string_view name, std::size_t position,
                      const Dims& dims, const init::Scheme& init, Role role) {
    slots.push_back({part_name(prefix, name, position), dims, init, role});
}

void detail::require_state(const std::vector<Array>& arrays, DType dtype, std::initializer_list<const Dims*> shapes) {
    if (arrays.size() != shapes.size())
        fail("the state has " + std::to_string(shapes.size()) + " tensors, not " + std::to_string(arrays.size()));
    for (std::size_t i = 0; i < arrays.size(); ++i)
        require_type(arrays[i].type(), {dtype, *shapes.begin()[i]}, "state tensor " + std::to_string(i));
}

template std::vector<Array> initial_arrays<float>(const std::vector<Slot>&, std::uint64_t);
template std::vector<Array> initial_arrays<double>(const std::vector<Slot>&, std::uint64_t);

std::vector<Value> detail::parameter_nodes(const Builder& builder, const std::vector<Slot>& slots,
                                           const std::vector<Array>& state) {
    std::vector<Value> nodes;
    nodes.reserve(slots.size());
    for (std::size_t i = 0; i < slots.size(); ++i) nodes.push_back(builder.parameter(slots[i].name, state[i]));
    return nodes;
}

}  // namespace tenon::nn
