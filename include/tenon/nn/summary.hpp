// A model's layers, shapes and sizes, for people to read.
#pragma once

#include <iosfwd>

#include "tenon/nn/sequential.hpp"

namespace tenon::nn {

struct LayerSummary {
    std::string name;
    Dims input;
    Dims output;
    std::vector<Slot> slots;
};

struct Summary {
    LayerSummary whole;
    std::vector<LayerSummary> layers;  ///< Those of a `Sequential`, or else the one layer.
};

/// A line for the whole, and one for each layer.
std::ostream& operator<<(std::ostream& out, const Summary& summary);

namespace detail {

template <class In, class L>
LayerSummary summarise_layer(const L& layer) {
    LayerSummary summary{"Layer", In::dims, Output<L, In>::dims, slots_of(layer)};
    if constexpr (requires { layer.name(); }) summary.name = layer.name();
    return summary;
}

template <class In, class L>
std::vector<LayerSummary> summarise_layers(const L& layer) {
    return {summarise_layer<In>(layer)};
}

template <class In, class... Layers>
std::vector<LayerSummary> summarise_layers(const Sequential<Layers...>& net) {
    std::vector<LayerSummary> layers;
    hana::fold_left(net.children, In{}, [&]<class S, class L>(S /*shape*/, const Child<L>& child) {
        layers.push_back(summarise_layer<S>(child.layer));
        return Output<L, S>{};
    });
    return layers;
}

}  // namespace detail

template <AnyShape In, Accepts<In> L>
Summary summarise(const L& net) {
    return {detail::summarise_layer<In>(net), detail::summarise_layers<In>(net)};
}

}  // namespace tenon::nn
