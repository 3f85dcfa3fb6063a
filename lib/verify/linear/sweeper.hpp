// Sharing out the rows of a bound among threads and SIMD lanes.
#pragma once

#include "backend/cpu/pool.hpp"
#include "tenon/backend/executable.hpp"
#include "verify/linear/duals.hpp"

namespace tenon::verify::linear {

class Sweeper {
public:
    /// `shape` has the sizes of the workspace and the iterations.
    Sweeper(const Sweep& shape, const backend::Options& options);

    /// Runs all rows of `sweep`, whatever their number.
    void run(const Sweep& sweep);

    /// These run on the caller's thread.
    void argue(Sweep sweep, const Duals& duals);
    void spread(Sweep sweep, const Tangents& tangents);

    /// The lanes of one vector, and those that `argue` takes in one pass.
    std::size_t lanes() const { return kernel_->lanes; }
    std::size_t most_lanes() const { return 2 * kernel_->most_rows; }

private:
    const SweepKernel* kernel_;
    std::size_t threads_;
    std::vector<std::shared_ptr<std::byte>> workspaces_;
    std::unique_ptr<backend::cpu::Pool> pool_;
};

}  // namespace tenon::verify::linear
