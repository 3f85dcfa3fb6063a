// How far each input moves each loose element, by the mean slopes. It guides a search, and no bound rests on it.
#pragma once

#include "verify/linear/duals.hpp"
#include "verify/linear/pass.hpp"

namespace tenon::verify::linear::HWY_NAMESPACE {

class Spread : public Pass<1, Spread> {
public:
    explicit Spread(const Sweep& sweep) : Pass{sweep, true} {}

    void run(const Tangents& tangents) const {
        const std::size_t inputs = tangents.inputs.size();
        for (std::size_t first = 0; first < inputs; first += width) {
            const std::size_t count = std::min(width, inputs - first);
            std::memset(space_.known, 0, sweep_.slots);
            const Values<1> input = points(sweep_.layers[0]);
            for (std::size_t lane = 0; lane < count; ++lane) {
                input.add(tangents.inputs[first + lane], [](std::size_t /*v*/) { return V{0.0F}; });
                input.at(tangents.inputs[first + lane])[lane] = tangents.widths[first + lane];
            }
            for (const Layer& layer : sweep_.layers.first(tangents.frees.back().layer)) push(layer);
            for (std::size_t i = 0; i < tangents.frees.size(); ++i)
                movement(tangents.frees[i]).store(tangents.results + i * inputs + first, count);
        }
    }

private:
    void push(const Layer& layer) const {
        for (std::size_t i = 0; i < layer.edge_count; ++i) {
            const Edge& edge = layer.edges[i];
            const Values<1> from = points(sweep_.layers[edge.parent]);
            if (edge.kind != Edge::sloped) {
                carry(layer, edge, false, from, points(layer), [](std::size_t /*element*/) { return true; });
                continue;
            }
            for (std::size_t element = 0; element < layer.size; ++element) {
                const float slope = layer.sides[0].chosen.slopes[i][element] + layer.sides[1].chosen.slopes[i][element];
                if (slope != 0 && from.active[element] != 0)
                    points(layer).add(element, [&](std::size_t v) { return V{slope / 2} * from.load(element, v); });
            }
        }
    }

    /// Two operands count by how much the slope in each can change.
    V movement(const Free& free) const {
        const Layer& layer = sweep_.layers[free.layer];
        V sum{0.0F};
        for (std::size_t i = 0; i < layer.edge_count; ++i) {
            const Values<1> from = points(sweep_.layers[layer.edges[i].parent]);
            if (from.active[free.element] == 0) continue;
            const Side& side = layer.sides[layer.sides[0].count > 1 ? 0 : 1];
            const float weight = layer.edge_count == 1
                                     ? 1
                                     : side.planes[0].slopes[i][free.element] - side.planes[1].slopes[i][free.element];
            sum = sum + num::abs(V{weight} * from.load(free.element, 0));
        }
        return sum;
    }
};

}  // namespace tenon::verify::linear::HWY_NAMESPACE
