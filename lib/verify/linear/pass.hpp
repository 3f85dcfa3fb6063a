// CROWN's backward pass, and the ascent on its planes, for one function in each SIMD lane. Its rounding is paid for in
// the layers' intercepts; see draft.cpp. A lane's result depends neither on the other lanes nor on their number.
#pragma once

#include "verify/linear/lanes.hpp"

namespace tenon::verify::linear::HWY_NAMESPACE {

inline constexpr std::size_t most_vectors = simd::product_vectors;

/// The parts of the workspace.
struct Workspace {
    float* coefficients;
    float* points;
    float* ascent;  ///< For each free element: the shift of its position, Adam's two moments, and the goal's own.
    std::uint8_t* active;
    std::uint8_t* known;
    std::uint8_t* reached;
    std::uint8_t* halved;
    Lists lists;
    std::size_t bytes = 0;

    Workspace(const Sweep& sweep, std::size_t states) {
        const auto take = [&]<class T>(T*& part, std::size_t count) {
            part = sweep.workspace == nullptr ? nullptr : reinterpret_cast<T*>(sweep.workspace + bytes);
            bytes += (count * sizeof(T) / 64 + 1) * 64;
        };
        const std::size_t width = most_vectors * V::count;
        take(coefficients, sweep.slots * width);
        take(points, states == 0 ? 0 : sweep.slots * width);
        take(ascent, states * sweep.free_slots * width);
        take(active, sweep.slots);
        take(known, sweep.slots);
        take(reached, sweep.slots);
        take(halved, sweep.free_slots);
        take(lists.results, sweep.largest + 1);
        take(lists.terms, sweep.largest + 1);
        take(lists.empty_runs, sweep.largest);
    }
};

/// `Goal` derives from it. It has `start`, which sets the first coefficients, and may hide the members below.
template <std::size_t Count, class Goal>
class Pass {
public:
    static constexpr std::size_t states = 3;  ///< The vectors that each free element has in `Workspace::ascent`.
    static constexpr bool warm = false;       ///< Whether the goal sets them before the first pass.

    /// Called when a layer has all of its coefficients, and when it has its point.
    void before(std::size_t /*layer*/) const {}
    void after(std::size_t /*layer*/) const {}
    /// Adds the least value over the input to the totals.
    void concretise(const Layer& input) { relax<0>(input); }
    /// The planes of a free element with one parent, given those that any two sides would give.
    HWY_INLINE auto choose(const Layer& layer, std::size_t /*element*/, std::size_t /*v*/, auto planes_of) const {
        return planes_of(layer.sides);
    }
    /// The shift to keep, of those near one that the ascent has reached.
    HWY_INLINE static V settle(const Layer& /*layer*/, V shift) { return shift; }

protected:
    Pass(const Sweep& sweep, bool ascends)
        : sweep_{sweep}, space_{sweep, ascends ? Goal::states : 0}, ascends_{ascends} {}

    Goal& goal() { return static_cast<Goal&>(*this); }
    const Goal& goal() const { return static_cast<const Goal&>(*this); }
    bool is_fresh() const { return !Goal::warm && iteration_ == 0; }
    bool is_last() const {
        return iteration_ == sweep_.iterations ||
               (sweep_.stop != nullptr && sweep_.stop->load(std::memory_order_relaxed));
    }

    static constexpr std::size_t width = Values<Count>::width;

    /// One plane for each lane.
    struct Planes {
        V intercept;
        V slopes[2];
    };

    Values<Count> coefficients(const Layer& layer) const {
        return {space_.coefficients + layer.slot * width, space_.active + layer.slot};
    }
    Values<Count> points(const Layer& layer) const {
        return {space_.points + layer.slot * width, space_.known + layer.slot};
    }
    float* ascent(const Layer& layer, std::size_t element, std::size_t v) const {
        return space_.ascent + ((layer.free_slot + element) * Count + v) * Goal::states * V::count;
    }
    bool is_reached(const Layer& layer) const { return layer.size > 0 && space_.reached[layer.slot] != 0; }
    bool is_free(const Layer& layer, std::size_t element) const {
        return ascends_ && layer.free != nullptr && layer.free[element] != 0;
    }
    static bool is_sloped(const Layer& layer) { return layer.edge_count > 0 && layer.edges[0].kind == Edge::sloped; }

    Values<Count> reach(const Layer& layer) const {
        if (layer.size > 0 && !is_reached(layer)) {
            space_.reached[layer.slot] = 1;
            std::memset(space_.active + layer.slot, 0, layer.size);
        }
        return coefficients(layer);
    }

    /// Has `term(element, sums)` add each active element in binary32, by blocks, and adds those to `totals`.
    HWY_INLINE void total(const Layer& layer, double* totals, auto term) const {
        const std::uint8_t* active = coefficients(layer).active;
        for (std::size_t first = 0; first < layer.size; first += sum_block) {
            const std::size_t count = std::min(sum_block, layer.size - first);
            if (std::memchr(active + first, 1, count) == nullptr) continue;
            V sums[Count];
            unrolled<Count>([&](std::size_t v) { sums[v] = V{0.0F}; });
            for (std::size_t element = first; element < first + count; ++element) {
                if (active[element] != 0) term(element, sums);
            }
            float lanes[width];
            unrolled<Count>([&](std::size_t v) { sums[v].store(lanes + v * V::count); });
            for (std::size_t lane = 0; lane < width; ++lane) totals[lane] += lanes[lane];
        }
    }

    template <std::size_t Edges>
    HWY_INLINE static Planes plane_at(const Plane& plane, std::size_t element) {
        Planes result{V{plane.intercept[element]}, {}};
        unrolled<Edges>([&](std::size_t i) { result.slopes[i] = V{plane.slopes[i][element]}; });
        return result;
    }

    template <std::size_t Edges>
    HWY_INLINE static Planes blend(const Planes& a, const Planes& b, auto combine) {
        Planes result{combine(a.intercept, b.intercept), {}};
        unrolled<Edges>([&](std::size_t i) { result.slopes[i] = combine(a.slopes[i], b.slopes[i]); });
        return result;
    }

    static V clamp(V x, V low, V high) { return V::select(low < x, V::select(x < high, x, high), low); }

    /// The planes at the shifted position, or with `Rate` their derivative in it.
    template <std::size_t Edges, bool Rate = false>
    HWY_INLINE static Planes between(const Side& side, std::size_t element, V shift) {
        if (side.count < 2) return Rate ? Planes{V{0.0F}, {V{0.0F}, V{0.0F}}} : plane_at<Edges>(side.chosen, element);
        const V position = V{side.position[element]} + shift;
        Planes previous = plane_at<Edges>(side.planes[0], element);
        Planes result = previous;
        for (std::size_t k = 1; k < side.count; ++k) {
            const Planes next = plane_at<Edges>(side.planes[k], element);
            const Planes step = blend<Edges>(next, previous, [](V a, V b) { return a - b; });
            const V share = clamp(position - V{static_cast<float>(k - 1)}, V{0.0F}, V{1.0F});
            result = blend<Edges>(result, step, [&](V so_far, V change) {
                return !Rate    ? V::fma(share, change, so_far)
                       : k == 1 ? change
                                : V::select(V{0.0F} < share, change, so_far);
            });
            previous = next;
        }
        return result;
    }

    /// The lower planes where the coefficient is not negative, and the upper planes elsewhere.
    template <std::size_t Edges, bool Rate = false>
    HWY_INLINE Planes planes_for(const Layer& layer, std::size_t element, std::size_t v, V coefficient,
                                 bool free) const {
        const auto pick = [&](V lower, V upper) { return V::select(coefficient < V{0.0F}, upper, lower); };
        if (!free)
            return blend<Edges>(plane_at<Edges>(layer.sides[0].chosen, element),
                                plane_at<Edges>(layer.sides[1].chosen, element), pick);
        const V shift = V::load(ascent(layer, element, v));
        const auto planes_of = [&](const std::array<Side, 2>& sides) TENON_INLINED {
            return blend<Edges>(between<Edges, Rate>(sides[0], element, shift),
                                between<Edges, Rate>(sides[1], element, shift), pick);
        };
        if constexpr (Edges == 1) return goal().choose(layer, element, v, planes_of);
        return planes_of(layer.sides);
    }

    template <std::size_t Edges>
    [[gnu::flatten]] void relax(const Layer& layer) {
        const Values<Count> own = coefficients(layer);
        Values<Count> parents[2]{};
        unrolled<Edges>([&](std::size_t i) { parents[i] = reach(sweep_.layers[layer.edges[i].parent]); });
        total(layer, totals_, [&](std::size_t element, V* sums) TENON_INLINED {
            const bool free = Edges > 0 && is_free(layer, element);
            met_free_ = met_free_ || free;
            if (free && is_fresh()) std::memset(ascent(layer, element, 0), 0, 3 * width * sizeof(float));
            V parts[2][Count];
            unrolled<Count>([&](std::size_t v) TENON_INLINED {
                const V coefficient = own.load(element, v);
                const Planes planes = planes_for<Edges>(layer, element, v, coefficient, free && !is_fresh());
                sums[v] = V::fma(coefficient, planes.intercept, sums[v]);
                unrolled<Edges>([&](std::size_t i) { parts[i][v] = coefficient * planes.slopes[i]; });
            });
            unrolled<Edges>([&](std::size_t i) TENON_INLINED {
                const bool flat = !free && layer.sides[0].chosen.slopes[i][element] == 0 &&
                                  layer.sides[1].chosen.slopes[i][element] == 0;
                if (!flat) parents[i].add(element, [&](std::size_t v) { return parts[i][v]; });
            });
        });
    }

    /// Carries values along an edge without slopes: coefficients towards the parent, or points away from it.
    [[gnu::flatten]] void carry(const Layer& layer, const Edge& edge, bool backward, const Values<Count>& from,
                                const Values<Count>& to, auto wanted) const {
        const auto add = [&](std::size_t source, std::size_t target) {
            if (from.active[source] != 0 && wanted(target))
                to.add(target, [&](std::size_t v) { return from.load(source, v); });
        };
        if (edge.kind == Edge::weighted) {
            multiply(backward ? edge.backward : edge.forward, edge.weights, from,
                     backward ? layer.size : sweep_.layers[edge.parent].size, to, wanted, space_.lists);
        }
        for (const Link& link : edge.pairs) backward ? add(link.own, link.parent) : add(link.parent, link.own);
        for (std::size_t element = 0; edge.kind == Edge::identity && from.data != to.data && element < layer.size;
             ++element)
            add(element, element);
    }

    void backward() {
        for (const Layer& layer : sweep_.layers) {
            if (layer.size > 0) space_.reached[layer.slot] = 0;
        }
        for (double& sum : totals_) sum = 0;
        goal().start();
        for (std::size_t i = sweep_.layers.size(); i-- > 0;) {
            const Layer& layer = sweep_.layers[i];
            goal().before(i);
            if (!is_reached(layer)) continue;
            if (i == 0) return goal().concretise(layer);
            if (is_sloped(layer)) {
                layer.edge_count == 1 ? relax<1>(layer) : relax<2>(layer);
                continue;
            }
            if (layer.sides[0].chosen.intercept != nullptr) relax<0>(layer);
            for (const Edge& edge : std::span{layer.edges}.first(layer.edge_count)) {
                const Layer& parent = sweep_.layers[edge.parent];
                const float* size = parent.size_bound;
                carry(layer, edge, true, coefficients(layer), reach(parent),
                      [size](std::size_t element) { return size == nullptr || size[element] != 0; });
            }
        }
    }

    /// Runs the relaxed network at the point where each bound is reached. The derivative of a bound in a position is
    /// the coefficient times the rate of the plane at that point.
    void forward() {
        const float progress = static_cast<float>(iteration_) / static_cast<float>(sweep_.iterations);
        rate_ = 0.02F + 0.45F * (1 - progress) * (1 - progress);
        for (std::size_t i = 0; i < sweep_.layers.size(); goal().after(i++)) {
            const Layer& layer = sweep_.layers[i];
            if (!is_reached(layer)) continue;
            const bool shares = layer.edge_count == 1 && sweep_.layers[layer.edges[0].parent].slot == layer.slot;
            if (!shares) std::memset(space_.known + layer.slot, 0, layer.size);
            if (is_sloped(layer)) {
                layer.edge_count == 1 ? ascend<1>(layer) : ascend<2>(layer);
                continue;
            }
            for (const Edge& edge : std::span{layer.edges}.first(layer.edge_count)) {
                const std::uint8_t* active = coefficients(layer).active;
                carry(layer, edge, false, points(sweep_.layers[edge.parent]), points(layer),
                      [active](std::size_t element) { return active[element] != 0; });
            }
            if (layer.sides[0].chosen.intercept != nullptr) ascend<0>(layer);
        }
    }

    template <std::size_t Edges>
    [[gnu::flatten]] void ascend(const Layer& layer) const {
        const Values<Count> own = coefficients(layer);
        for (std::size_t element = 0; element < layer.size; ++element) {
            if (own.active[element] == 0) continue;
            const bool free = Edges > 0 && is_free(layer, element);
            points(layer).add(element, [&](std::size_t v) TENON_INLINED {
                const V coefficient = own.load(element, v);
                const auto value_of = [&](const Planes& planes) {
                    V value = planes.intercept;
                    unrolled<Edges>([&](std::size_t i) TENON_INLINED {
                        const Values<Count> parent = points(sweep_.layers[layer.edges[i].parent]);
                        if (parent.active[element] != 0)
                            value = V::fma(planes.slopes[i], parent.load(element, v), value);
                    });
                    return value;
                };
                const V value = value_of(planes_for<Edges>(layer, element, v, coefficient, free));
                if (free)
                    step(layer, element, v, coefficient,
                         coefficient * value_of(planes_for<Edges, true>(layer, element, v, coefficient, true)));
                return value;
            });
        }
    }

    /// One step of Adam, scaled so that the first one has the full rate.
    HWY_INLINE void step(const Layer& layer, std::size_t element, std::size_t v, V coefficient, V gradient) const {
        float* state = ascent(layer, element, v);
        const V first = V::fma(V::load(state + V::count), V{0.6F}, gradient * V{0.4F});
        const V second = V::fma(V::load(state + 2 * V::count), V{0.9F}, gradient * gradient * V{0.16F});
        const auto of_side = [&](auto read) {
            return V::select(coefficient < V{0.0F}, V{read(layer.sides[1])}, V{read(layer.sides[0])});
        };
        const V start = of_side([&](const Side& side) { return side.count < 2 ? 0 : side.position[element]; });
        const V last =
            of_side([](const Side& side) { return side.count < 2 ? 0 : static_cast<float>(side.count - 1); });
        const V shift = V::load(state);
        const V moved = shift + V{rate_} * V::sqrt(last) * first / (V::sqrt(second) + V{1e-30F});
        V::select(gradient == V{0.0F}, shift, Goal::settle(layer, clamp(moved, -start, last - start))).store(state);
        first.store(state + V::count);
        second.store(state + 2 * V::count);
    }

    const Sweep& sweep_;
    Workspace space_;
    bool ascends_;
    std::size_t iteration_ = 0;
    bool met_free_ = false;
    float rate_ = 0;
    double totals_[width]{};
};

}  // namespace tenon::verify::linear::HWY_NAMESPACE
