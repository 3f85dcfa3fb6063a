// Recording the graph of bounds, and pointing the layers at its results.
#include "verify/linear/relaxed.hpp"

#include <utility>

namespace tenon::verify::linear {
namespace {

using bound::Bound;

/// Values of the graph of bounds, and the pointers that are to hold their addresses.
struct Wanted {
    std::vector<Value> values;
    std::vector<const float**> pointers;

    void add(const float*& pointer, const Value& value) {
        if (!value) return;
        values.push_back(value);
        pointers.push_back(&pointer);
    }
    void add(Plane& plane, const Affine& affine) {
        add(plane.intercept, affine.intercept);
        for (std::size_t i = 0; i < affine.slopes.size(); ++i) add(plane.slopes.at(i), affine.slopes[i]);
    }
};

void describe_sides(std::array<Side, 2>& sides, const Draft& draft, bool ascends, Wanted& wanted) {
    for (std::size_t i = 0; i < 2; ++i) {
        Side& side = sides[i];
        const Family& family = draft.relaxation.sides[i];
        wanted.add(side.chosen, draft.chosen[i]);
        if (!ascends || family.planes.size() < 2) continue;
        side.count = family.planes.size();
        wanted.add(side.position, family.position);
        for (std::size_t k = 0; k < side.count; ++k) wanted.add(side.planes.at(k), family.planes[k]);
    }
}

}  // namespace

Relaxed::Relaxed(const Program& program, NodeId target, bool ball, std::size_t iterations,
                 const backend::Options& options, const Extras& extras) {
    const Survey survey{program, target, ball, extras.splits};
    const Builder builder;
    const auto new_ends = [&](const Dims& dims) {
        const Value lower = builder.input({dtype_of<float>, dims});
        return source_bound(lower, builder.input(lower.type()));
    };
    const std::array input{new_ends(program.nodes[program.inputs[0]].type.dims)};

    std::vector<Bound> local(program.nodes.size());
    const Enclosure enclosure{program, builder, input, std::nullopt, [&](NodeId id, const Bound& bound) {
                                  Bound passed = bound;
                                  if (survey.tighten[id] != Survey::none) {
                                      checkpoints.push_back({id, survey.tighten[id]});
                                      passed = new_ends(bound.lower.dims());
                                  }
                                  local[id] = bound;  // its own layer is swept before it is narrowed
                                  return Bound{passed.lower, passed.upper, dyn::full_like(bound.lower, 0)};
                              }};
    for (NodeId id = 0; id < local.size(); ++id) {
        if (!local[id].lower) local[id] = enclosure[id];
    }
    checkpoints.push_back({target, Survey::all});
    varies = survey.varies[target];

    Lowering lowering{program, survey, enclosure, local, extras};
    if (extras.combinations != nullptr) lowering.combine(target, *extras.combinations);
    std::vector<Draft>& drafts = lowering.layers;
    operations = seal(drafts, extras.exact);

    Wanted wanted;
    std::vector<Check> sizes;
    sizes.reserve(enclosure.guards().size() + drafts.size());
    for (const Guard& guard : enclosure.guards()) {
        if (survey.needed[guard.node]) wanted.add(sizes.emplace_back(Check{guard.node, nullptr}).value, guard.value);
    }
    for (const Draft& draft : drafts)
        wanted.add(sizes.emplace_back(Check{target, nullptr}).value, largest(bound::magnitude(draft.bound)));
    for (std::size_t i = 0; i < checkpoints.size(); ++i) {
        checkpoints[i].layer = lowering.layer_of[checkpoints[i].node];
        wanted.add(checkpoints[i].lower, local[checkpoints[i].node].lower);
        wanted.add(checkpoints[i].upper, local[checkpoints[i].node].upper);
    }

    std::vector<std::size_t> readers(drafts.size());
    for (const Draft& draft : drafts) {
        for (const DraftEdge& edge : draft.edges) ++readers[edge.parent];
    }
    layers.resize(drafts.size());
    shape.iterations = iterations;
    for (std::size_t i = 0; i < drafts.size(); ++i) {
        Layer& layer = layers[i];
        for (DraftEdge& draft : drafts[i].edges) {
            const Connections& owned = connections.emplace_back(std::move(draft.connections));
            Edge& edge = layer.edges.at(layer.edge_count++) = {draft.kind, draft.parent, owned.pairs,
                                                               owned.backward.view(), owned.forward.view()};
            wanted.add(edge.weights, draft.weights);
        }
        layer.size = drafts[i].size();
        const Edge& first = layer.edges[0];
        const bool shares = layer.edge_count == 1 && first.kind == Edge::identity && readers[first.parent] == 1;
        layer.slot = shares ? layers[first.parent].slot : std::exchange(shape.slots, shape.slots + layer.size);
        if (drafts[i].free) layer.free_slot = std::exchange(shape.free_slots, shape.free_slots + layer.size);
        shape.largest = std::max(shape.largest, layer.size);
        wanted.add(layer.size_bound, drafts[i].size_bound);
        if (iterations > 0) wanted.add(layer.free, drafts[i].free);
        if (extras.combinations != nullptr) {
            wanted.add(layer.gap, drafts[i].gap);
            wanted.add(layer.width, drafts[i].width);
        }
        describe_sides(layer.sides, drafts[i], iterations > 0, wanted);
        if (drafts[i].halves.empty() || !drafts[i].free) continue;
        layer.halves = &halves.emplace_back();
        wanted.add(halves.back().pivot, drafts[i].pivot);
        for (std::size_t half = 0; half < 2; ++half)
            describe_sides(halves.back().sides[half], drafts[i].halves[half], true, wanted);
    }
    if (shape.slots > std::size_t{1} << 25)
        fail("the graph has " + std::to_string(shape.slots) +
             " varying elements, above the limit of 2^25 for linear bounds");

    stages.emplace(builder.finish(wanted.values), backend::Options{.threads = 1, .simd = options.simd});
    for (std::size_t i = 0; i < wanted.pointers.size(); ++i) *wanted.pointers[i] = stages->output(i);
    checks.resize(checkpoints.size());
    for (std::size_t i = 0; i < sizes.size(); ++i) checks[stages->stage_of(i)].push_back(sizes[i]);
}

}  // namespace tenon::verify::linear
