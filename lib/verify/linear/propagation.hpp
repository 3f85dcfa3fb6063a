// The stages of interval arithmetic, and the sweeps that narrow the ends between them.
#pragma once

#include "verify/linear/relaxed.hpp"
#include "verify/linear/sweeper.hpp"

namespace tenon::verify::linear {

/// `program`, returning the node to bound. Fails unless it has one float32 input and that node is float32.
Program returning(Program program, std::optional<NodeId> node = {});

/// The caller sets the ends of place s, and then runs stage s. Place 0 is the input, and place s + 1 is checkpoint s.
class Propagation {
public:
    /// It refers to `program`, which `returning` has made.
    Propagation(const Program& program, bool ball, std::size_t iterations, const backend::Options& options,
                const Extras& extras = {});

    const Relaxed& relaxed() const { return relaxed_; }
    std::size_t size(std::size_t place) const;
    float* lower(std::size_t place) const { return relaxed_.stages->input(2 * place); }
    float* upper(std::size_t place) const { return relaxed_.stages->input(2 * place + 1); }

    /// Fails, naming the node, if something may overflow.
    void run(std::size_t stage);

    /// Narrows those ends that the checkpoint needs narrowed.
    void narrow(Sweeper& sweeper, const Checkpoint& checkpoint, float* lower, float* upper);
    /// Writes the ends of `weights` times the bounded node.
    void combine(Sweeper& sweeper, const Array& weights, float* lower, float* upper);

    /// At least the size of each element, in the stages that have run.
    double largest() const { return largest_; }
    /// A sweep's total, less what underflow may have cost it.
    double safe(double total) const;

    Sweep settings;  ///< Of each sweep.

private:
    void sweep(Sweeper& sweeper, std::size_t layer, std::size_t rows, const std::uint32_t* elements,
               const float* weights, float* lower, float* upper);

    const Program* program_;
    Relaxed relaxed_;
    double largest_ = 1;
    std::vector<std::uint32_t> elements_;
    std::vector<double> results_;
};

}  // namespace tenon::verify::linear
