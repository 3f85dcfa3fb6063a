// Linear bounds over one region, met with its interval bounds.
#include "tenon/verify/crown.hpp"

#include <map>

#include "tenon/scalar/environment.hpp"
#include "verify/ends.hpp"
#include "verify/linear/propagation.hpp"

namespace tenon::verify {
class CrownPlan::State {
public:
    State(const Program& program, const Options& options)
        : program_{linear::returning(program, options.node)},
          backend_{options.backend},
          bounds_{program_, options.balls, options.iterations, backend_},
          sweeper_{bounds_.relaxed().shape, backend_} {}

    const Dims& input() const { return program_.nodes[program_.inputs[0]].type.dims; }

    Ends run(const Ends& region, const float* centre, double radius, const Array& weights) {
        require_region(region, input());
        const Dims& dims = program_.nodes[program_.outputs[0]].type.dims;
        const std::size_t combinations = weights.block() ? weights.dims()[0] : 0;
        if (weights.block())
            require_type(weights.type(), {dtype_of<float>, {std::max<std::size_t>(combinations, 1), dims.size()}},
                         "the matrix of combinations");
        bounds_.settings.centre = centre;
        bounds_.settings.radius = radius;

        const linear::Relaxed& relaxed = bounds_.relaxed();
        std::copy_n(region.lower.data<float>(), input().size(), bounds_.lower(0));
        std::copy_n(region.upper.data<float>(), input().size(), bounds_.upper(0));
        const auto narrow = [&](std::size_t stage, float* lower, float* upper) {
            const linear::Checkpoint& checkpoint = relaxed.checkpoints[stage];
            std::copy_n(checkpoint.lower, bounds_.size(stage + 1), lower);
            std::copy_n(checkpoint.upper, bounds_.size(stage + 1), upper);
            bounds_.narrow(sweeper_, checkpoint, lower, upper);
        };
        const std::size_t last = relaxed.checkpoints.size() - 1;
        for (std::size_t stage = 0; stage < last; ++stage) {
            bounds_.run(stage);
            narrow(stage, bounds_.lower(stage + 1), bounds_.upper(stage + 1));
        }
        bounds_.run(last);

        return build_ends(combinations > 0 ? Dims{combinations} : dims, [&](float* lower, float* upper) {
            combinations > 0 ? bounds_.combine(sweeper_, weights, lower, upper) : narrow(last, lower, upper);
            meet_intervals(region, weights, combinations, lower, upper);
        });
    }

private:
    /// Makes sure that no end is outside that of plain intervals, which may overflow where these bounds do not.
    void meet_intervals(const Ends& region, const Array& weights, std::size_t combinations, float* lower,
                        float* upper) {
        const std::size_t size = combinations > 0 ? combinations : program_.nodes[program_.outputs[0]].type.dims.size();
        try {
            const IntervalPlan::Options options{.combinations = combinations,
                                                .backend = {.threads = 1, .simd = backend_.simd}};
            const Ends plain = intervals_.try_emplace(combinations, program_, options).first->second(region, weights);
            std::transform(lower, lower + size, plain.lower.data<float>(), lower,
                           [](float a, float b) { return std::max(a, b); });
            std::transform(upper, upper + size, plain.upper.data<float>(), upper,
                           [](float a, float b) { return std::min(a, b); });
        } catch (const Error&) {
            require_finite(program_, program_.outputs[0], lower, size);
            require_finite(program_, program_.outputs[0], upper, size);
        }
    }

    Program program_;
    backend::Options backend_;
    linear::Propagation bounds_;
    linear::Sweeper sweeper_;
    std::map<std::size_t, IntervalPlan> intervals_;  // by the number of combinations
};

CrownPlan::CrownPlan(const Program& program, const Options& options)
    : state_{StandardArithmetic::run([&] { return std::make_unique<State>(program, options); })} {}
CrownPlan::CrownPlan(CrownPlan&&) noexcept = default;
CrownPlan& CrownPlan::operator=(CrownPlan&&) noexcept = default;
CrownPlan::~CrownPlan() = default;

Ends CrownPlan::operator()(const Ends& region, const Array& weights) {
    return StandardArithmetic::run([&] { return state_->run(region, nullptr, 0, weights); });
}

Ends CrownPlan::operator()(const Array& centre, double radius, const Array& weights) {
    require_type(centre.type(), {dtype_of<float>, state_->input()}, "the ball's centre");
    const Ends box = ball_ends(centre.data<float>(), centre.dims(), {.epsilon = radius});
    return StandardArithmetic::run([&] {
        // A flushed point of the ball can lie just outside it.
        const double reach = radius * (1 + 0x1p-40) + bound::least_normal * static_cast<double>(centre.size());
        return state_->run(box, centre.data<float>(), reach, weights);
    });
}

}  // namespace tenon::verify
