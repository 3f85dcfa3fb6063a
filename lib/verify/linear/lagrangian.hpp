// Bounds under cuts, as in beta-CROWN: one set of cuts, multipliers and plane positions in each SIMD lane.
#pragma once

#include "verify/linear/duals.hpp"
#include "verify/linear/pass.hpp"

namespace tenon::verify::linear::HWY_NAMESPACE {

template <std::size_t Count>
class Lagrangian : public Pass<Count, Lagrangian<Count>> {
    using Base = Pass<Count, Lagrangian>;
    using Base::space_, Base::sweep_, Base::totals_, Base::width;

    /// After the base's states: the best shift, and -1 or 1 where a cut puts the parent in a half.
    static constexpr std::size_t best_shift = 3;
    static constexpr std::size_t half = 4;

public:
    static constexpr std::size_t states = 5;
    static constexpr bool warm = true;

    Lagrangian(const Sweep& sweep, const Duals& duals) : Base{sweep, true}, duals_{duals}, lanes_{duals.lanes} {}

    /// Each total is that of one plain backward pass with the multipliers and shifts that it leaves.
    void run() {
        load();
        for (;; ++this->iteration_) {
            this->backward();
            const bool improved = sweep_.iterations > 0 ? keep_best() : true;
            if (this->is_last() || all_positive()) {
                if (!improved) restore_best();
                return store();
            }
            this->forward();
            step_multipliers();
        }
    }

    void start() const {}

    /// With a the coefficient so far and b the signed multiplier, a x + b (x - p) >= fl(a + b) x - b p - |lost| |x|.
    void before(std::size_t index) {
        if (!may_have_cuts(index)) return;
        each_cut([&](std::size_t lane, const Cut& cut) {
            if (cut.layer != index) return;
            const Values<Count> own = this->reach(sweep_.layers[index]);
            if (own.active[cut.element] == 0) own.add(cut.element, [](std::size_t /*v*/) { return V{0.0F}; });
            float& coefficient = own.at(cut.element)[lane];
            const double signed_multiplier = cut.sign * cut.multiplier;
            const double sum = coefficient + signed_multiplier;
            const double inexact = coefficient == 0 ? 0 : __builtin_fabs(sum) * 0x1p-52;
            coefficient = static_cast<float>(sum);
            const double constant = signed_multiplier * cut.pivot;
            totals_[lane] -= constant + __builtin_fabs(constant) * 0x1p-30 +
                             2 * (__builtin_fabs(sum - coefficient) + inexact) * duals_.largest;
        });
    }

    void after(std::size_t index) {
        if (!may_have_cuts(index)) return;
        const Values<Count> point = this->points(sweep_.layers[index]);
        each_cut([&](std::size_t lane, Cut& cut) {
            if (cut.layer != index) return;
            cut.gradient = cut.sign * ((point.active[cut.element] != 0 ? point.at(cut.element)[lane] : 0) - cut.pivot);
        });
    }

    HWY_INLINE auto choose(const Layer& layer, std::size_t element, std::size_t v, auto planes_of) const {
        auto planes = planes_of(layer.sides);
        if (space_.halved[layer.free_slot + element] == 0) return planes;
        const V side = V::load(this->ascent(layer, element, v) + half * V::count);
        for (std::size_t i = 0; i < 2; ++i) {
            const auto chosen = side == V{i == 0 ? -1.0F : 1.0F};
            planes = Base::template blend<1>(planes_of(layer.halves->sides[i]), planes,
                                             [&](V a, V b) { return V::select(chosen, a, b); });
        }
        return planes;
    }

    HWY_INLINE static V settle(const Layer& layer, V shift) {
        const V rounder{0x1.8p23F * unit(layer)};
        return (shift + rounder) - rounder;
    }

private:
    /// A power of two, and about a 64th of the range of a position.
    static float unit(const Layer& layer) {
        return layer.sides[0].count > 2 || layer.sides[1].count > 2 ? 0x1p-4F : 0x1p-6F;
    }

    float& state(const Layer& layer, std::size_t element, std::size_t lane, std::size_t which) const {
        return this->ascent(layer, element, lane / V::count)[which * V::count + lane % V::count];
    }
    bool may_have_cuts(std::size_t layer) const { return (layers_with_cuts_ >> layer % 64 & 1U) != 0; }
    void each_cut(auto visit) const {
        for (std::size_t lane = 0; lane < lanes_.size(); ++lane) {
            for (Cut& cut : lanes_[lane].cuts) visit(lane, cut);
        }
    }
    void each_state(auto visit) const {
        for (const Free& free : duals_.frees) {
            for (std::size_t v = 0; v < Count; ++v) visit(this->ascent(sweep_.layers[free.layer], free.element, v), v);
        }
    }

    void load() {
        for (std::size_t i = 0; i < duals_.frees.size(); ++i) {
            const auto [index, element] = duals_.frees[i];
            const Layer& layer = sweep_.layers[index];
            std::memset(this->ascent(layer, element, 0), 0, states * width * sizeof(float));
            space_.halved[layer.free_slot + element] = 0;
            const float scale = unit(layer);
            for (std::size_t lane = 0; lane < lanes_.size(); ++lane)
                state(layer, element, lane, 0) = scale * static_cast<float>(lanes_[lane].shifts[i]);
        }
        each_cut(
            [&](std::size_t /*lane*/, const Cut& cut) { layers_with_cuts_ |= std::uint64_t{1} << cut.layer % 64; });
        for (const Layer& layer : sweep_.layers) {
            if (layer.halves == nullptr || !may_have_cuts(layer.edges[0].parent)) continue;
            each_cut([&](std::size_t lane, const Cut& cut) {
                if (cut.layer != layer.edges[0].parent || !this->is_free(layer, cut.element)) return;
                const float pivot = layer.halves->pivot[cut.element];
                if (!(cut.sign > 0 ? cut.pivot <= pivot : cut.pivot >= pivot)) return;
                state(layer, cut.element, lane, half) = -cut.sign;
                space_.halved[layer.free_slot + cut.element] = 1;
            });
        }
        for (double& best : best_) best = -HUGE_VAL;
    }

    /// Returns whether each lane is at its best.
    bool keep_best() {
        float better[width]{};
        bool all = true;
        for (std::size_t lane = 0; lane < lanes_.size(); ++lane) {
            if (this->iteration_ > 0 && !(totals_[lane] >= best_[lane] && totals_[lane] < HUGE_VAL)) {
                all = false;
                continue;
            }
            better[lane] = 1;
            best_[lane] = totals_[lane];
            for (Cut& cut : lanes_[lane].cuts) cut.best = cut.multiplier;
        }
        each_state([&](float* at, std::size_t v) {
            float* best = at + best_shift * V::count;
            V::select(V{0.0F} < V::load(better + v * V::count), V::load(at), V::load(best)).store(best);
        });
        return all;
    }

    bool all_positive() const {
        for (std::size_t lane = 0; lane < lanes_.size(); ++lane) {
            if (!(best_[lane] > 0)) return false;
        }
        return true;
    }

    void restore_best() {
        each_state([](float* at, std::size_t /*v*/) { V::load(at + best_shift * V::count).store(at); });
        each_cut([](std::size_t /*lane*/, Cut& cut) { cut.multiplier = cut.best; });
        this->backward();
    }

    /// Adam on each multiplier. Those of the goal keep a sum of 1.
    void step_multipliers() const {
        const std::size_t last = sweep_.layers.size() - 1;
        for (const Dual& lane : lanes_) {
            float mean = 0;
            for (const Cut& cut : lane.cuts) mean += cut.layer == last ? cut.multiplier * cut.gradient : 0;
            float sum = 0;
            for (Cut& cut : lane.cuts) {
                const float gradient = cut.layer == last ? cut.gradient - mean : cut.gradient;
                cut.first = 0.6F * cut.first + 0.4F * gradient;
                cut.second = 0.9F * cut.second + 0.16F * gradient * gradient;
                const float moved =
                    cut.multiplier + this->rate_ * cut.pace * cut.first / (__builtin_sqrtf(cut.second) + 1e-30F);
                cut.multiplier = moved > 0 && moved < HUGE_VALF ? moved : 0;
                sum += cut.layer == last ? cut.multiplier : 0;
            }
            for (Cut& cut : lane.cuts) cut.multiplier /= cut.layer == last && sum > 0 ? sum : 1;
        }
    }

    void store() const {
        const auto coefficient = [&](const Layer& layer, std::size_t element, std::size_t lane) {
            const Values<Count> own = this->coefficients(layer);
            return this->is_reached(layer) && own.active[element] != 0 ? own.at(element)[lane] : 0;
        };
        for (std::size_t lane = 0; lane < lanes_.size(); ++lane) lanes_[lane].total = totals_[lane];
        for (std::size_t i = 0; i < duals_.frees.size(); ++i) {
            const auto [index, element] = duals_.frees[i];
            const Layer& layer = sweep_.layers[index];
            const float scale = 1 / unit(layer);
            for (std::size_t lane = 0; lane < lanes_.size(); ++lane) {
                const Dual& dual = lanes_[lane];
                if (sweep_.iterations > 0)
                    dual.shifts[i] = static_cast<std::int8_t>(scale * state(layer, element, lane, 0));
                if (dual.influence != nullptr) dual.influence[i] = coefficient(layer, element, lane);
            }
        }
        for (std::size_t element = 0; lanes_[0].input != nullptr && element < sweep_.layers[0].size; ++element) {
            for (std::size_t lane = 0; lane < lanes_.size(); ++lane)
                lanes_[lane].input[element] = coefficient(sweep_.layers[0], element, lane);
        }
    }

    const Duals& duals_;
    std::span<Dual> lanes_;
    std::uint64_t layers_with_cuts_ = 0;
    double best_[width]{};
};

}  // namespace tenon::verify::linear::HWY_NAMESPACE
