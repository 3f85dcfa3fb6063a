// An interval as a centre and a radius.
#pragma once

#include "tenon/ops/functions.hpp"

namespace tenon::verify::linear {

/// A centre inside the interval, and a radius that reaches both ends. A point has no radius.
struct Ball {
    Value centre;
    Value radius;

    explicit Ball(const bound::Bound& x) : centre{x.lower} {
        if (x.is_point()) return;
        centre = x.lower + (x.upper - x.lower) * 0.5;
        radius = bound::above(max(x.upper - centre, centre - x.lower));
    }
};

}  // namespace tenon::verify::linear
