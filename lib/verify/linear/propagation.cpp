// Running stages, and choosing the rows of sweeps.
#include "verify/linear/propagation.hpp"

#include <cmath>

#include "tenon/ir/passes.hpp"

namespace tenon::verify::linear {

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

Propagation::Propagation(const Program& program, bool ball, std::size_t iterations, const backend::Options& options,
                         const Extras& extras)
    : settings{}, program_{&program}, relaxed_{program, program.outputs[0], ball, iterations, options, extras} {
    settings = relaxed_.shape;
}

std::size_t Propagation::size(std::size_t place) const {
    return program_->nodes[place == 0 ? program_->inputs[0] : relaxed_.checkpoints[place - 1].node].type.dims.size();
}

void Propagation::run(std::size_t stage) {
    if (stage == 0) largest_ = 1;
    relaxed_.stages->run(stage);
    for (const Check& check : relaxed_.checks[stage]) {
        require_finite(*program_, check.node, check.value, 1);
        largest_ = std::max<double>(largest_, *check.value);
    }
}

double Propagation::safe(double total) const {
    return std::nextafter(total - 0x1p-149 * relaxed_.operations * largest_, -HUGE_VAL);
}

/// Sweeps `rows` from a layer, and narrows the ends of each by what it finds.
void Propagation::sweep(Sweeper& sweeper, std::size_t layer, std::size_t rows, const std::uint32_t* elements,
                        const float* weights, float* lower, float* upper) {
    if (!relaxed_.varies) return;
    results_.resize(2 * rows);
    Sweep sweep = settings;
    sweep.layers = std::span{relaxed_.layers}.first(layer + 1);
    sweep.rows = rows;
    sweep.elements = elements;
    sweep.weights = weights;
    sweep.results = results_.data();
    sweeper.run(sweep);
    const auto end = [&](double total) { return static_cast<float>(bound::constant_below(safe(total))); };
    for (std::size_t row = 0; row < rows; ++row) {
        const std::size_t place = elements != nullptr ? elements[row] : row;
        lower[place] = std::max(lower[place], end(results_[2 * row]));
        upper[place] = std::min(upper[place], -end(results_[2 * row + 1]));
    }
}

void Propagation::narrow(Sweeper& sweeper, const Checkpoint& checkpoint, float* lower, float* upper) {
    if (checkpoint.need == Survey::kept) return;
    const Dims& dims = program_->nodes[checkpoint.node].type.dims;
    const std::size_t size = dims.size();
    // The channels of a pixel go together, so that one task's rows see a small patch of each earlier image.
    const std::size_t plane = dims.rank >= 3 ? dims.size(dims.rank - 2) : size;
    elements_.clear();
    for (std::size_t pixel = 0; pixel < plane; ++pixel) {
        for (std::size_t i = pixel; i < size; i += plane) {
            if (checkpoint.need == Survey::sign ? lower[i] < 0 && upper[i] > 0 : lower[i] < upper[i])
                elements_.push_back(static_cast<std::uint32_t>(i));
        }
    }
    sweep(sweeper, checkpoint.layer, elements_.size(), elements_.data(), nullptr, lower, upper);
}

void Propagation::combine(Sweeper& sweeper, const Array& weights, float* lower, float* upper) {
    const std::size_t rows = weights.dims()[0];
    std::fill_n(lower, rows, -HUGE_VALF);
    std::fill_n(upper, rows, HUGE_VALF);
    sweep(sweeper, relaxed_.checkpoints.back().layer, rows, nullptr, weights.data<float>(), lower, upper);
}

}  // namespace tenon::verify::linear
