// Looking for a violation by projected gradient steps, on a batch of points at once.
#pragma once

#include <atomic>
#include <cmath>

#include "tenon/scalar/random.hpp"
#include "tenon/verify/prove.hpp"
#include "verify/proof/goal.hpp"

namespace tenon::verify {

/// A point, and the case that it is near to meeting.
struct Lead {
    std::uint32_t region = 0;
    std::uint32_t which = 0;
    std::vector<float> point{};
    double margin = HUGE_VAL;
};

class Attack {
public:
    /// For goals with the rows of this one, and with no longer a case.
    Attack(const Program& program, const Goal& goal, const ProveOptions& options);

    static std::size_t longest_case(const Goal& goal);
    std::size_t longest_case() const { return constraints_; }
    std::size_t batch() const { return batch_; }

    /// One descent from `leads`, and from random points for the rest of the batch. Returns the best point that it met.
    Lead round(const Goal& goal, std::span<const Lead> leads, const std::atomic<bool>& stop);

private:
    void start(const Goal& goal, std::size_t sample, const Lead& lead);
    double random() { return rng::unit(seed_, drawn_++); }

    std::size_t inputs_;
    std::size_t outputs_;
    std::size_t constraints_;
    std::size_t batch_;
    bool names_inputs_;
    backend::Executable step_;

    std::uint64_t seed_;
    std::uint64_t drawn_ = 0;
    std::size_t rounds_ = 0;
    std::size_t turn_ = 0;  // of the cases

    std::vector<float> points_, momenta_, lower_, upper_, rates_, of_output_, of_input_, limits_;
};

}  // namespace tenon::verify
