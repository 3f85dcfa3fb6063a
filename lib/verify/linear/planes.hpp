// Linear relaxations of elementwise functions, recorded as ordinary operations.
#pragma once

#include <optional>

#include "tenon/ops/bound.hpp"

namespace tenon::verify::linear {

/// An intercept plus a slope times each operand. An empty slope is zero.
struct Affine {
    Value intercept;
    std::vector<Value> slopes;
};

/// Planes on one side of a function, in order, and the position among them that plain CROWN takes.
struct Family {
    std::vector<Affine> planes;
    Value position{};
};

/// The planes hold for the exact function over the operands' intervals, but for `slack` and for a few roundings of
/// the sizes involved. `draft.cpp` charges both.
struct Relaxation {
    std::array<Family, 2> sides;  ///< Lower and upper.
    Value slack{};
};

/// Nothing, if the function is best taken as its interval. `varies` tells the operands that may have slopes.
std::optional<Relaxation> relax(const Op& op, std::span<const bound::Bound> in, const std::vector<bool>& varies,
                                const bound::Bound& out);

/// Whether the function is linear while its operand keeps one sign.
bool has_kink_at_zero(const Op& op);

/// Whether its planes tighten when the interval of its one varying operand is halved.
bool is_splittable(const Op& op);

}  // namespace tenon::verify::linear
