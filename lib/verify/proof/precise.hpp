// The exact network on a box, by intervals with binary64 ends. It is slow, and settles what binary32 bounds are too
// coarse for.
#pragma once

#include <atomic>

#include "verify/proof/goal.hpp"

namespace tenon::verify {

/// The ends of the inputs and the outputs. Those of the outputs are NaN if an operand may leave its domain, if the
/// intervals lack an operation, or if `stop` is set meanwhile.
EndsOf precise_ends(const Program& program, std::span<const float> lower, std::span<const float> upper,
                    const std::atomic<bool>* stop);

}  // namespace tenon::verify
