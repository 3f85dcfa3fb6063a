// Alternating stages of interval arithmetic with sweeps.
#include "tenon/verify/crown.hpp"

#include <fmt/core.h>

#include <cmath>
#include <map>

#include "tenon/scalar/environment.hpp"
#include "verify/ends.hpp"
#include "verify/linear/relaxed.hpp"
#include "verify/linear/sweeper.hpp"

namespace tenon::verify {
namespace {

/// `program`, returning the node to bound.
Program returning(Program program, std::optional<NodeId> node) {
    if (program.inputs.size() != 1 || (!node && program.outputs.size() != 1))
        fail("linear bounds take a graph with one input and one output");
    if (node) program.outputs = {*node};
    ir::validate(program);
    for (const NodeId id : {program.inputs[0], program.outputs[0]}) {
        if (program.nodes[id].type.dtype != dtype_of<float>) fail(program.label(id) + " is not float32");
    }
    return program;
}

}  // namespace

class CrownPlan::State {
public:
    State(const Program& program, const Options& options)
        : program_{returning(program, options.node)},
          backend_{options.backend},
          relaxed_{program_, program_.outputs[0], options.balls, options.iterations, backend_},
          sweeper_{relaxed_.shape, backend_} {}

    const Dims& input() const { return program_.nodes[program_.inputs[0]].type.dims; }

    Ends run(const Ends& region, const float* centre, double radius, const Array& weights) {
        require_region(region, input());
        const Dims& dims = program_.nodes[program_.outputs[0]].type.dims;
        const std::size_t combinations = weights.block() ? weights.dims()[0] : 0;
        if (weights.block())
            require_type(weights.type(), {dtype_of<float>, {std::max<std::size_t>(combinations, 1), dims.size()}},
                         "the matrix of combinations");
        sweep_ = relaxed_.shape;
        sweep_.centre = centre;
        sweep_.radius = radius;
        largest_ = 1;

        linear::Stages& stages = *relaxed_.stages;
        std::copy_n(region.lower.data<float>(), input().size(), stages.input(0));
        std::copy_n(region.upper.data<float>(), input().size(), stages.input(1));
        for (std::size_t stage = 0;; ++stage) {
            stages.run(stage);
            for (const linear::Check& check : relaxed_.checks[stage]) {
                require_finite(program_, check.node, check.value, 1);
                largest_ = std::max<double>(largest_, *check.value);
            }
            if (stage + 1 == relaxed_.checkpoints.size()) break;
            narrow(relaxed_.checkpoints[stage], stages.input(2 * stage + 2), stages.input(2 * stage + 3));
        }

        return build_ends(combinations > 0 ? Dims{combinations} : dims, [&](float* lower, float* upper) {
            combinations > 0 ? combine(weights, lower, upper) : narrow(relaxed_.checkpoints.back(), lower, upper);
            meet_intervals(region, weights, combinations, lower, upper);
        });
    }

private:
    /// Sweeps `rows` from a layer, and narrows the ends at `place(row)` by what it finds.
    void sweep(std::size_t layer, std::size_t rows, const std::uint32_t* elements, const float* weights, float* lower,
               float* upper) {
        if (!relaxed_.varies) return;
        results_.resize(2 * rows);
        sweep_.layers = std::span{relaxed_.layers}.first(layer + 1);
        sweep_.rows = rows;
        sweep_.elements = elements;
        sweep_.weights = weights;
        sweep_.results = results_.data();
        sweeper_.run(sweep_);
        const double underflow = 0x1p-149 * relaxed_.operations * largest_;
        const auto safe = [&](double total) {
            return static_cast<float>(bound::constant_below(std::nextafter(total - underflow, -HUGE_VAL)));
        };
        for (std::size_t row = 0; row < rows; ++row) {
            const std::size_t place = elements != nullptr ? elements[row] : row;
            lower[place] = std::max(lower[place], safe(results_[2 * row]));
            upper[place] = std::min(upper[place], -safe(results_[2 * row + 1]));
        }
    }

    void narrow(const linear::Checkpoint& checkpoint, float* lower, float* upper) {
        const Dims& dims = program_.nodes[checkpoint.node].type.dims;
        const std::size_t size = dims.size();
        std::copy_n(checkpoint.lower, size, lower);
        std::copy_n(checkpoint.upper, size, upper);
        // The channels of a pixel go together, so that one task's rows see a small patch of each earlier image.
        const std::size_t plane = dims.rank >= 3 ? dims.size(dims.rank - 2) : size;
        elements_.clear();
        for (std::size_t pixel = 0; pixel < plane; ++pixel) {
            for (std::size_t i = pixel; i < size; i += plane) {
                if (checkpoint.need == linear::Survey::sign ? lower[i] < 0 && upper[i] > 0 : lower[i] < upper[i])
                    elements_.push_back(static_cast<std::uint32_t>(i));
            }
        }
        sweep(checkpoint.layer, elements_.size(), elements_.data(), nullptr, lower, upper);
    }

    void combine(const Array& weights, float* lower, float* upper) {
        const std::size_t rows = weights.dims()[0];
        std::fill_n(lower, rows, -HUGE_VALF);
        std::fill_n(upper, rows, HUGE_VALF);
        sweep(relaxed_.checkpoints.back().layer, rows, nullptr, weights.data<float>(), lower, upper);
    }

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
    linear::Relaxed relaxed_;
    linear::Sweeper sweeper_;
    std::map<std::size_t, IntervalPlan> intervals_;  // by the number of combinations

    linear::Sweep sweep_{};
    double largest_ = 1;
    std::vector<std::uint32_t> elements_;
    std::vector<double> results_;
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
