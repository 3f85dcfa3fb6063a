// Paying for rounding.
//
// The sweep treats the coefficient a that it has computed for an element as exact, and needs
//     a y >= (what it adds to the parents' coefficients) . x + (what it adds to the total).
// A coefficient that passes through n roundings is off by at most gamma(n) |a| |w|, which costs |a| gamma(n) mass.
// The total is off by at most gamma(sum_block + 1) |a| |intercept|. Both go into the intercept.
#include "verify/linear/draft.hpp"

#include "tenon/ops/functions.hpp"
#include "verify/sums.hpp"

namespace tenon::verify::linear {
namespace {

using namespace bound;

/// For computing a plane, and for each step of interpolation between planes.
std::size_t plane_roundings(const Family& family) { return 4 + 6 * (family.planes.size() - 1); }

Affine interpolate(const Family& family) {
    Affine result = family.planes[0];
    for (std::size_t k = 1; k < family.planes.size(); ++k) {
        const Value share = min(relu(family.position - static_cast<double>(k - 1)), 1);
        const Affine& from = family.planes[k - 1];
        const Affine& to = family.planes[k];
        result.intercept = result.intercept + share * (to.intercept - from.intercept);
        for (std::size_t i = 0; i < result.slopes.size(); ++i)
            result.slopes[i] = result.slopes[i] + share * (to.slopes[i] - from.slopes[i]);
    }
    return result;
}

void seal_layer(Draft& layer, std::size_t roundings, bool exact) {
    for (Draft& half : layer.halves) seal_layer(half, roundings, exact);
    if (exact) layer.bound.error = dyn::full_like(layer.bound.lower, 0);
    auto& [sides, own_slack] = layer.relaxation;
    const bool sloped = !layer.edges.empty() && layer.edges[0].kind == Edge::sloped;
    if (sides[0].planes.empty()) {
        if (roundings <= 1) return;
        sides[0].planes = sides[1].planes = {{dyn::full_like(layer.bound.lower, 0), {}}};
    }

    const Value margin = mul_up(magnitude(layer.bound), 2 * gamma(sum_block + 32));
    for (std::size_t side = 0; side < 2; ++side) {
        const std::size_t own_roundings = plane_roundings(sides[side]);
        Value largest = abs(sides[side].planes[0].intercept);
        for (const Affine& plane : sides[side].planes) largest = max(largest, abs(plane.intercept));
        // Each `add_up` brings the least normal number, which covers an addend or a result that is flushed.
        Value slack = add_up(layer.bound.error, mul_up(largest, gamma(sum_block + own_roundings)));
        if (layer.mass) slack = add_up(slack, mul_up(layer.mass, gamma(roundings + (sloped ? own_roundings : 0))));
        if (own_slack) slack = add_up(slack, own_slack);
        slack = mul_up(slack, 1 + 2 * gamma(sum_block + own_roundings));

        // Where a slope or an intercept is not finite, the interval stands in.
        const Value usable = less_mask(slack, std::numeric_limits<double>::infinity());
        for (Affine& plane : sides[side].planes) {
            plane.intercept = side == 0 ? below(plane.intercept - slack) : above(plane.intercept + slack);
            if (!sloped) continue;
            plane.intercept =
                where(usable, plane.intercept, side == 0 ? layer.bound.lower - margin : layer.bound.upper + margin);
            for (Value& slope : plane.slopes) slope = where(usable, slope, 0);
        }
        layer.chosen[side] = interpolate(sides[side]);
        for (std::size_t i = 0; sides[side].planes.size() > 1 && i < layer.edges.size(); ++i) {
            const Value differ = abs(sides[side].planes.back().slopes[i] - sides[side].planes[0].slopes[i]);
            layer.free = layer.free ? layer.free + differ : differ;
        }
    }
    if (!layer.free) return;
    layer.gap = layer.chosen[1].intercept - layer.chosen[0].intercept;
    for (std::size_t i = 0; i < layer.edges.size(); ++i)
        layer.gap =
            layer.gap + (layer.chosen[1].slopes[i] - layer.chosen[0].slopes[i]) * Ball{layer.edges[i].operand}.centre;
    if (layer.edges.size() == 1) layer.width = layer.edges[0].operand.upper - layer.edges[0].operand.lower;
}

}  // namespace

double seal(std::vector<Draft>& layers, bool exact) {
    std::vector<std::size_t> merged(layers.size());  // the roundings in each layer's coefficients
    for (const Draft& layer : layers) {
        for (const DraftEdge& edge : layer.edges) merged[edge.parent] += edge.connections.roundings;
    }
    double operations = 0;
    for (Draft& layer : layers) {
        std::size_t roundings = 0;
        for (const DraftEdge& edge : layer.edges) {
            roundings = std::max(roundings, merged[edge.parent]);
            operations +=
                2 * static_cast<double>(layer.size() + 1) * static_cast<double>(layers[edge.parent].size() + 1);
        }
        operations += 2 * static_cast<double>(layer.size());
        seal_layer(layer, roundings, exact);
    }
    return operations;
}

}  // namespace tenon::verify::linear
