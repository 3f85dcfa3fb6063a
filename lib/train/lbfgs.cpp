// Limited-memory BFGS. Sums are left folds, so a run has the same bits everywhere.
#include <cmath>
#include <numeric>

#include "tenon/scalar/arithmetic.hpp"
#include "tenon/train/optimizers.hpp"
#include "train/line_search.hpp"
#include "train/settings.hpp"

namespace tenon::optim {
namespace {

using Vector = std::span<double>;

double dot(Vector a, Vector b) { return std::inner_product(a.begin(), a.end(), b.begin(), 0.0); }

double largest(Vector a) {
    return std::accumulate(a.begin(), a.end(), 0.0, [](double most, double x) { return num::max(most, std::abs(x)); });
}

/// out = a + scale * b.
void combine(Vector out, Vector a, double scale, Vector b) {
    for (std::size_t i = 0; i < out.size(); ++i) out[i] = a[i] + scale * b[i];
}

/// A view of the numbers kept between steps: two counts, the last iteration, and a ring of earlier ones.
class History {
public:
    static std::size_t size_for(std::size_t size, std::size_t capacity) { return 2 + (capacity + 1) * (2 * size + 1); }

    History(Vector memory, std::size_t size, std::size_t capacity)
        : memory_{memory}, size_{size}, capacity_{capacity} {}

    bool is_new() const { return memory_[0] == 0; }

    /// Notes the gradient where a move begins, and then the move.
    void begin_move(Vector gradient) const {
        memory_[0] += 1;
        std::ranges::copy(gradient, entry(capacity_).change.begin());
    }
    void end_move(double length, Vector direction) const {
        std::ranges::transform(direction, entry(capacity_).move.begin(), [&](double x) { return length * x; });
    }

    /// Learns from the gradient after the last move, unless the curvature along it was not positive.
    void learn(Vector gradient) const {
        const Entry last = entry(capacity_);
        combine(last.change, gradient, -1, last.change);
        const double curvature = dot(last.change, last.move);
        if (!(curvature > 1e-10)) return;
        const Entry kept = entry(learnt() % capacity_);
        std::ranges::copy(last.move, kept.move.begin());
        std::ranges::copy(last.change, kept.change.begin());
        *kept.curvature = curvature;
        memory_[1] += 1;
    }

    /// Multiplies by the estimate of the inverse Hessian: the two-loop recursion.
    void precondition(Vector direction, Vector weights) const {
        const std::size_t count = std::min(learnt(), capacity_);
        if (count == 0) return;
        const auto aged = [&](std::size_t age) { return entry((learnt() - 1 - age) % capacity_); };
        for (std::size_t age = 0; age < count; ++age) {
            weights[age] = dot(aged(age).move, direction) / *aged(age).curvature;
            combine(direction, direction, -weights[age], aged(age).change);
        }
        const double scale = *aged(0).curvature / dot(aged(0).change, aged(0).change);
        for (double& x : direction) x *= scale;
        for (std::size_t age = count; age-- > 0;) {
            const double excess = dot(aged(age).change, direction) / *aged(age).curvature;
            combine(direction, direction, weights[age] - excess, aged(age).move);
        }
    }

private:
    struct Entry {
        Vector move;
        Vector change;  ///< Of the gradient.
        double* curvature;
    };

    std::size_t learnt() const { return static_cast<std::size_t>(memory_[1]); }
    Entry entry(std::size_t place) const {
        const Vector own = memory_.subspan(2 + place * (2 * size_ + 1));
        return {own.first(size_), own.subspan(size_, size_), &own[2 * size_]};
    }

    Vector memory_;
    std::size_t size_;
    std::size_t capacity_;
};

class Descent {
public:
    Descent(const Lbfgs& settings, std::size_t size)
        : settings_{settings},
          gradient_(size),
          direction_(size),
          probed_point_(size),
          probed_gradient_(size),
          weights_(settings.history) {}

    double operator()(const Landscape& landscape, double factor, Vector point, Vector memory) {
        const History history{memory, point.size(), settings_.history};
        const double first = landscape(point, gradient_);
        evaluations_ = 1;
        double loss = first;
        for (std::size_t left = settings_.iterations;
             left-- > 0 && !(largest(gradient_) <= settings_.tolerance_grad);) {
            double length = settings_.lr * factor;
            if (history.is_new()) {
                const auto add = [](double total, double x) { return total + std::abs(x); };
                length /= std::max(std::accumulate(gradient_.begin(), gradient_.end(), 0.0, add), 1.0);
            } else {
                history.learn(gradient_);
            }
            std::ranges::transform(gradient_, direction_.begin(), std::negate{});
            history.precondition(direction_, weights_);
            history.begin_move(gradient_);
            const Trial start{0, loss, dot(gradient_, direction_)};
            if (start.slope > -settings_.tolerance_change) break;

            // A gradient that is not finite goes into the point, where the trainer finds it.
            const bool searched = settings_.line_search && std::isfinite(start.slope);
            const Trial end = searched ? search(landscape, point, start, length) : Trial{length};
            combine(point, point, end.length, direction_);
            history.end_move(end.length, direction_);
            if (left == 0) break;
            loss = searched ? end.loss : evaluate(landscape, point, gradient_);
            if (evaluations_ >= settings_.iterations * 5 / 4 ||
                end.length * largest(direction_) <= settings_.tolerance_change ||
                !(std::abs(loss - start.loss) >= settings_.tolerance_change))
                break;
        }
        return first;
    }

private:
    double evaluate(const Landscape& landscape, Vector point, Vector gradient) {
        ++evaluations_;
        return landscape(point, gradient);
    }

    Trial search(const Landscape& landscape, Vector point, const Trial& start, double length) {
        const auto probe = [&](double at) {
            combine(probed_point_, point, at, direction_);
            const double loss = evaluate(landscape, probed_point_, probed_gradient_);
            return Trial{at, loss, dot(probed_gradient_, direction_)};
        };
        const auto keep = [&] { gradient_.swap(probed_gradient_); };
        // A `std::function` holds a reference without allocating.
        return search_line({std::cref(probe), std::cref(keep)}, start, length,
                           settings_.tolerance_change / largest(direction_));
    }

    Lbfgs settings_;
    std::size_t evaluations_ = 0;
    std::vector<double> gradient_;
    std::vector<double> direction_;
    std::vector<double> probed_point_;
    std::vector<double> probed_gradient_;
    std::vector<double> weights_;
};

}  // namespace

Rule Lbfgs::rule() const {
    require_setting("the optimizer's lr", lr);
    require_setting("the optimizer's iterations", static_cast<double>(iterations), 1, 1e9);
    require_setting("the optimizer's history", static_cast<double>(history), 1, 1e4);
    require_setting("the optimizer's tolerance_grad", tolerance_grad);
    require_setting("the optimizer's tolerance_change", tolerance_change);
    return {
        .search = [*this](std::size_t size) { return Search{History::size_for(size, history), Descent{*this, size}}; }};
}

}  // namespace tenon::optim
