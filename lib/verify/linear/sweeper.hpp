// Sharing out the rows of a bound among threads and SIMD lanes.
#pragma once

#include "backend/cpu/pool.hpp"
#include "tenon/backend/executable.hpp"
#include "verify/linear/network.hpp"

namespace tenon::verify::linear {

class Sweeper {
public:
    /// `shape` has the sizes of the workspace and the iterations.
    Sweeper(const Sweep& shape, const backend::Options& options);

    /// Runs all rows of `sweep`, whatever their number.
    void run(const Sweep& sweep);

private:
    const SweepKernel* kernel_;
    std::size_t threads_;
    std::vector<std::shared_ptr<std::byte>> workspaces_;
    std::unique_ptr<backend::cpu::Pool> pool_;
};

}  // namespace tenon::verify::linear
