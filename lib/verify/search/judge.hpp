// Replaying points, to tell how near they come to breaking a property and whether they do.
#pragma once

#include "tenon/verify/ibp.hpp"
#include "tenon/verify/prove.hpp"
#include "verify/proof/goal.hpp"

namespace tenon::verify {

struct Witness {
    std::vector<float> input;
    std::vector<float> output;
};

/// Whether any binary32 point lies in the region.
bool has_point(const Region& region);

/// One thread at a time may call it.
class Judge {
public:
    /// It refers to both.
    Judge(const Program& program, const ProveOptions& options);

    /// Moves `point` into the region and runs the Plan on it. Returns about how far the nearest of the cases is from
    /// being met, and which that is.
    std::pair<double, std::uint32_t> margin(std::vector<float>& point, const Region& region,
                                            std::span<const std::uint32_t> cases);

    /// The point last given to `margin`, if it surely meets that case.
    std::optional<Witness> confirm(const std::vector<float>& point, const Region& region, std::uint32_t which,
                                   const std::atomic<bool>& stop);

private:
    EndsOf quick_ends(const std::vector<float>& point);

    const Program* program_;
    Semantics semantics_;
    backend::Executable plan_;
    std::optional<IntervalPlan> intervals_;
    std::vector<float> outputs_;
};

}  // namespace tenon::verify
