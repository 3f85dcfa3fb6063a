// CROWN's backward pass, and alpha-CROWN's ascent around it, for one function in each SIMD lane. The build compiles
// this file once for each instruction set. Its rounding is paid for in the layers' intercepts; see draft.cpp.
#include "verify/linear/lanes.hpp"

namespace tenon::verify::linear {
namespace {

using namespace HWY_NAMESPACE;

constexpr std::size_t most_vectors = simd::product_vectors;

/// The parts of the workspace.
struct Workspace {
    float* coefficients;
    float* points;
    float* ascent;  ///< For each free element: the shift of its position, and Adam's two moments.
    std::uint8_t* active;
    std::uint8_t* known;
    std::uint8_t* reached;
    Lists lists;
    std::size_t bytes = 0;

    explicit Workspace(const Sweep& sweep) {
        const auto take = [&]<class T>(T*& part, std::size_t count) {
            part = sweep.workspace == nullptr ? nullptr : reinterpret_cast<T*>(sweep.workspace + bytes);
            bytes += (count * sizeof(T) / 64 + 1) * 64;
        };
        const std::size_t width = most_vectors * V::count;
        take(coefficients, sweep.slots * width);
        take(points, sweep.iterations == 0 ? 0 : sweep.slots * width);
        take(ascent, sweep.iterations == 0 ? 0 : 3 * sweep.free_slots * width);
        take(active, sweep.slots);
        take(known, sweep.slots);
        take(reached, sweep.slots);
        take(lists.results, sweep.largest + 1);
        take(lists.terms, sweep.largest + 1);
        take(lists.empty_runs, sweep.largest);
    }
};

template <std::size_t Count>
class Run {
public:
    explicit Run(const Sweep& sweep) : sweep_{sweep}, space_{sweep} {}

    void run() {
        for (std::size_t lane = 0; lane < 2 * sweep_.rows; ++lane) sweep_.results[lane] = -HUGE_VAL;
        for (;; ++iteration_) {
            backward();
            for (std::size_t lane = 0; lane < 2 * sweep_.rows; ++lane) {
                if (totals_[lane] > sweep_.results[lane] && totals_[lane] < HUGE_VAL)
                    sweep_.results[lane] = totals_[lane];
            }
            if (iteration_ == sweep_.iterations || !met_free_) return;
            forward();
        }
    }

private:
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
        return space_.ascent + ((layer.free_slot + element) * Count + v) * 3 * V::count;
    }
    bool is_reached(const Layer& layer) const { return layer.size > 0 && space_.reached[layer.slot] != 0; }
    bool is_free(const Layer& layer, std::size_t element) const {
        return sweep_.iterations > 0 && layer.free != nullptr && layer.free[element] != 0;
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
        for (std::size_t element = 0; element < layer.size;) {
            V sums[Count];
            unrolled<Count>([&](std::size_t v) { sums[v] = V{0.0F}; });
            for (std::size_t count = 0; count < sum_block && element < layer.size; ++element) {
                if (active[element] == 0) continue;
                term(element, sums);
                ++count;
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
        return blend<Edges>(between<Edges, Rate>(layer.sides[0], element, shift),
                            between<Edges, Rate>(layer.sides[1], element, shift), pick);
    }

    template <std::size_t Edges>
    [[gnu::flatten]] void relax(const Layer& layer) {
        const Values<Count> own = coefficients(layer);
        Values<Count> parents[2]{};
        unrolled<Edges>([&](std::size_t i) { parents[i] = reach(sweep_.layers[layer.edges[i].parent]); });
        total(layer, totals_, [&](std::size_t element, V* sums) TENON_INLINED {
            const bool free = Edges > 0 && is_free(layer, element);
            met_free_ = met_free_ || free;
            if (free && iteration_ == 0) std::memset(ascent(layer, element, 0), 0, 3 * width * sizeof(float));
            V parts[2][Count];
            unrolled<Count>([&](std::size_t v) TENON_INLINED {
                const V coefficient = own.load(element, v);
                const Planes planes = planes_for<Edges>(layer, element, v, coefficient, free && iteration_ > 0);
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

    void start() const {
        const Layer& layer = sweep_.layers.back();
        const Values<Count> own = reach(layer);
        const auto set = [&](std::size_t element, std::size_t row, float weight) {
            if (own.active[element] == 0) own.add(element, [](std::size_t /*v*/) { return V{0.0F}; });
            own.at(element)[2 * row] = weight;
            own.at(element)[2 * row + 1] = -weight;
        };
        for (std::size_t row = 0; row < sweep_.rows; ++row) {
            if (sweep_.elements != nullptr) set(sweep_.elements[row], row, 1);
            for (std::size_t element = 0; sweep_.elements == nullptr && element < layer.size; ++element)
                set(element, row, sweep_.weights[row * layer.size + element]);
        }
    }

    void backward() {
        for (const Layer& layer : sweep_.layers) {
            if (layer.size > 0) space_.reached[layer.slot] = 0;
        }
        for (double& sum : totals_) sum = 0;
        start();
        for (std::size_t i = sweep_.layers.size(); i-- > 0;) {
            const Layer& layer = sweep_.layers[i];
            if (!is_reached(layer)) continue;
            if (i == 0 && sweep_.centre != nullptr) return meet_ball(layer);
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

    /// The better of the bound over the box and that over the ball: a . centre - radius |a|.
    [[gnu::flatten]] void meet_ball(const Layer& input) {
        const Values<Count> own = coefficients(input);
        double over_ball[width];
        double squares[width]{};
        double sizes[width]{};
        std::memcpy(over_ball, totals_, sizeof totals_);
        relax<0>(input);
        const auto sum_of = [&](double* totals, auto term) {
            total(input, totals, [&](std::size_t element, V* sums) TENON_INLINED {
                unrolled<Count>(
                    [&](std::size_t v) { sums[v] = term(own.load(element, v), V{sweep_.centre[element]}, sums[v]); });
            });
        };
        sum_of(over_ball, [](V a, V centre, V sum) { return V::fma(a, centre, sum); });
        sum_of(sizes, [](V a, V centre, V sum) { return V::fma(num::abs(a), num::abs(centre), sum); });
        sum_of(squares, [](V a, V /*centre*/, V sum) { return V::fma(a, a, sum); });
        constexpr double rounding = 2 * sum_block * 0x1p-24;
        for (std::size_t lane = 0; lane < width; ++lane) {
            const double norm =
                __builtin_sqrt(squares[lane] * (1 + rounding) + static_cast<double>(input.size) * 0x1p-148);
            const double bound = over_ball[lane] - rounding * sizes[lane] - sweep_.radius * norm;
            const bool better = bound > totals_[lane] && bound < HUGE_VAL;
            towards_edge_[lane] = better ? static_cast<float>(sweep_.radius / norm) : -1;
            if (better) totals_[lane] = bound;
        }
    }

    /// Runs the relaxed network at the point where each bound is reached. The derivative of a bound in a position is
    /// the coefficient times the rate of the plane at that point.
    void forward() {
        const float progress = static_cast<float>(iteration_) / static_cast<float>(sweep_.iterations);
        rate_ = 0.02F + 0.45F * (1 - progress) * (1 - progress);
        for (const Layer& layer : sweep_.layers) {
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
        const bool in_ball = &layer == sweep_.layers.data() && sweep_.centre != nullptr;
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
                if (!in_ball) return value;
                const V scale = V::load(towards_edge_ + v * V::count);
                return V::select(scale < V{0.0F}, value, V{sweep_.centre[element]} - scale * coefficient);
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
        V::select(gradient == V{0.0F}, shift, clamp(moved, -start, last - start)).store(state);
        first.store(state + V::count);
        second.store(state + 2 * V::count);
    }

    const Sweep& sweep_;
    Workspace space_;
    std::size_t iteration_ = 0;
    bool met_free_ = false;
    float rate_ = 0;
    double totals_[width]{};
    float towards_edge_[width]{};  // radius / |a|, or -1 where the box gave the bound
};

std::size_t workspace_bytes(const Sweep& sweep) { return Workspace{sweep}.bytes; }

void run(const Sweep& sweep) {
    const std::size_t vectors = (2 * sweep.rows + V::count - 1) / V::count;
    [&]<std::size_t... I>(std::index_sequence<I...>) {
        ((vectors == I + 1 ? Run<I + 1>{sweep}.run() : void()), ...);
    }(std::make_index_sequence<most_vectors>{});
}

}  // namespace

extern const SweepKernel TENON_TARGET;
constinit const SweepKernel TENON_TARGET{V::count, most_vectors* V::count / 2, workspace_bytes, run};

}  // namespace tenon::verify::linear
