// Both bounds of some elements or combinations of a layer, over a box or a ball.
#pragma once

#include "verify/linear/pass.hpp"

namespace tenon::verify::linear::HWY_NAMESPACE {

template <std::size_t Count>
class Rows : public Pass<Count, Rows<Count>> {
    using Base = Pass<Count, Rows>;
    using Base::sweep_, Base::totals_, Base::width;

public:
    explicit Rows(const Sweep& sweep) : Base{sweep, sweep.iterations > 0} {}

    void run() {
        for (std::size_t lane = 0; lane < 2 * sweep_.rows; ++lane) sweep_.results[lane] = -HUGE_VAL;
        for (;; ++this->iteration_) {
            this->backward();
            for (std::size_t lane = 0; lane < 2 * sweep_.rows; ++lane) {
                if (totals_[lane] > sweep_.results[lane] && totals_[lane] < HUGE_VAL)
                    sweep_.results[lane] = totals_[lane];
            }
            if (this->is_last() || !this->met_free_) return;
            this->forward();
        }
    }

    void start() const {
        const Layer& layer = sweep_.layers.back();
        const Values<Count> own = this->reach(layer);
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

    /// The better of the bound over the box and that over the ball: a . centre - radius |a|.
    [[gnu::flatten]] void concretise(const Layer& input) {
        if (sweep_.centre == nullptr) return this->template relax<0>(input);
        const Values<Count> own = this->coefficients(input);
        double over_ball[width];
        double squares[width]{};
        double sizes[width]{};
        std::memcpy(over_ball, totals_, sizeof totals_);
        this->template relax<0>(input);
        const auto sum_of = [&](double* totals, auto term) {
            this->total(input, totals, [&](std::size_t element, V* sums) TENON_INLINED {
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

    /// Moves the input's point to the edge of the ball, where that gave the bound.
    void after(std::size_t layer) const {
        const Layer& input = sweep_.layers[0];
        if (layer != 0 || sweep_.centre == nullptr || !this->is_reached(input)) return;
        const Values<Count> own = this->coefficients(input);
        for (std::size_t element = 0; element < input.size; ++element) {
            for (std::size_t v = 0; own.active[element] != 0 && v < Count; ++v) {
                float* point = this->points(input).at(element, v);
                const V scale = V::load(towards_edge_ + v * V::count);
                V::select(scale < V{0.0F}, V::load(point), V{sweep_.centre[element]} - scale * own.load(element, v))
                    .store(point);
            }
        }
    }

private:
    float towards_edge_[width]{};  // radius / |a|, or -1 where the box gave the bound
};

}  // namespace tenon::verify::linear::HWY_NAMESPACE
