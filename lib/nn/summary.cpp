// A summary as text.
#include "tenon/nn/summary.hpp"

#include <fmt/core.h>

#include <ostream>

namespace tenon::nn {
namespace {

std::string heading(const LayerSummary& layer) {
    return fmt::format("{}: {} -> {}", layer.name, to_string(layer.input), to_string(layer.output));
}

std::string sizes(const LayerSummary& layer) {
    std::size_t elements = 0;
    std::size_t trained = 0;
    for (const Slot& slot : layer.slots) {
        elements += slot.dims.size();
        trained += slot.role == Role::parameter ? slot.dims.size() : 0;
    }
    return fmt::format("params={}, state={}", trained, elements);
}

}  // namespace

std::ostream& operator<<(std::ostream& out, const Summary& summary) {
    out << fmt::format("{}, layers={}, {}\n", heading(summary.whole), summary.layers.size(), sizes(summary.whole));
    for (std::size_t i = 0; i < summary.layers.size(); ++i) {
        const LayerSummary& layer = summary.layers[i];
        std::string shapes;
        for (const Slot& slot : layer.slots) shapes += (shapes.empty() ? "" : ", ") + to_string(slot.dims);
        out << fmt::format("  [{}] {} {} [{}]\n", i, heading(layer), sizes(layer), shapes);
    }
    return out;
}

}  // namespace tenon::nn
