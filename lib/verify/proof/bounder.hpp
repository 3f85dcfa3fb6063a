// The steps of a proof. The search and the checker both change domains through these alone.
#pragma once

#include "tenon/verify/proof.hpp"
#include "verify/linear/propagation.hpp"
#include "verify/proof/domain.hpp"
#include "verify/proof/goal.hpp"

namespace tenon::verify {

/// The ends of an input.
struct InputBox {
    std::vector<float> lower;
    std::vector<float> upper;
};

/// Its results are the same bits on any processor and any number of threads. One thread at a time may call it.
class Bounder {
public:
    /// It refers to `program`, which `linear::returning` has made, and to `goal`.
    Bounder(const Program& program, const Goal& goal, Semantics semantics, bool splits_neurons,
            const std::string& simd);

    /// Turns to another goal with the same rows. Ascents end early once `stop` is set.
    void aim(const Goal& goal, const std::atomic<bool>* stop);

    /// A whole region, before any bound.
    static Domain whole(const Goal& goal, std::uint32_t region);
    InputBox box(const Domain& domain) const;

    /// Gives the domain a frame of its own, with `rounds` of ascent for each end. It closes the cases that the outputs'
    /// intervals rule out, and all of them if the domain is empty.
    void tighten(Domain& domain, std::size_t rounds, std::size_t threads = 1);

    /// Bounds arguments that share a frame without a failure. With `rounds` it improves their multipliers and shifts,
    /// and with `explain` it fills in their coefficients.
    void argue(std::span<Argument> arguments, std::size_t rounds, bool explain);

    /// Shrinks the box to where the explained arguments leave some case possible, and closes those left nowhere.
    void clip(Domain& domain, std::span<const Argument> arguments) const;

    /// Closes the cases that binary64 intervals rule out for the exact network.
    void enclose(Domain& domain) const;

    /// Computes the planes of a frame without a failure. The members below are about that frame.
    void load(const std::shared_ptr<const Frame>& frame);
    const std::vector<linear::Free>& frees() const { return frees_; }
    const linear::Propagation& bounds() const { return bounds_; }
    std::size_t places() const { return starts_.size() - 1; }
    /// See `linear::Tangents`.
    std::vector<float> spread(std::span<const std::uint32_t> inputs, const float* widths);
    std::size_t lanes() const { return sweeper_.most_lanes(); }

private:
    /// Returns false if the ends of a place cross.
    bool narrow(std::vector<float>& ends, linear::Sweeper& sweeper);
    void list_frees();
    linear::Sweep whole_sweep(std::size_t rounds) const;

    const Program* program_;
    const Goal* goal_;
    std::string simd_;
    linear::Propagation bounds_;
    linear::Sweeper sweeper_;
    std::vector<std::size_t> starts_;  // of each place in a frame, and then the frame's size

    std::shared_ptr<const Frame> loaded_;
    std::vector<linear::Free> frees_;
    std::vector<linear::Cut> cuts_;
    std::vector<linear::Dual> duals_;
};

}  // namespace tenon::verify
