// Making the two arrays of a box together.
#pragma once

#include "tenon/verify/box.hpp"

namespace tenon::verify {

/// A box whose ends `fill(lower, upper)` writes.
template <std::invocable<float*, float*> Fill>
Ends build_ends(const Dims& dims, const Fill& fill) {
    Ends ends;
    ends.lower = Array::build<float>(
        dims, [&](float* lower) { ends.upper = Array::build<float>(dims, [&](float* upper) { fill(lower, upper); }); });
    return ends;
}

/// `ball`, for a centre of any shape.
inline Ends ball_ends(const float* centre, const Dims& dims, const Perturbation& by) {
    return build_ends(dims,
                      [&](float* lower, float* upper) { detail::write_ball(centre, dims.size(), by, lower, upper); });
}

}  // namespace tenon::verify
