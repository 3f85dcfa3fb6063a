// One thread's look-out for witnesses, and for points that no proof can get past.
#pragma once

#include "verify/proof/bounder.hpp"
#include "verify/search/frontier.hpp"

namespace tenon::verify {

/// What all threads of one search are given.
struct Brief {
    const Program& program;
    const ProveOptions& options;
    const Goal& goal;
    Frontier& frontier;
    bool splits_neurons;
    std::size_t threads;
};

/// It reports to the brief's frontier.
class Hunter {
public:
    /// Turns to another search, whose goal has the same rows.
    void aim(const Brief& brief);

    void attack();

    /// Tries the corners at which the arguments' bounds are least, and the box's centre if asked. Returns the best.
    Lead probe(const Domain& domain, const InputBox& box, std::span<const Argument* const> arguments, bool centre);

    /// Whether a lead is the nearest so far, is one of a thin sample of the rest, or comes from a domain whose `bound`
    /// may be mere rounding.
    bool is_notable(const Lead& lead, double bound);
    /// Bounds the lead's point alone, which replaces the bounder's frame. If even that stays open, the search is in
    /// doubt. Returns whether it gave up the domain, as one whose `bound` no split could raise by much.
    bool examine(Bounder& bounder, const Lead& lead, double bound);
    /// Reports that a domain around `point` cannot be decided.
    void doubt(const Domain& domain, const std::vector<float>& point, bool lost) const;

    /// Whether binary64 intervals have closed a point that the planes could not.
    bool wants_precision() const { return wants_precision_; }

private:
    /// Replays the lead's point, and reports it if it is a witness. With `anyway` it asks even if the Plan says no.
    void judge(Lead& lead, std::span<const std::uint32_t> cases, bool anyway);

    const Brief* brief_ = nullptr;
    std::optional<Judge> judge_;
    std::optional<Attack> attack_;
    double nearest_ = 0;
    double rounding_ = 0;  // the most that bounds have lost at a point that stayed open
    std::size_t leads_ = 0;
    bool wants_precision_ = false;
};

}  // namespace tenon::verify
