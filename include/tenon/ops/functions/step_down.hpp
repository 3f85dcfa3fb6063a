// The step outward that bound rules take after a rounded operation, in place of a change of rounding mode.
#pragma once

#include "tenon/ops/functions/arithmetic.hpp"

namespace tenon::prim {

/// The number next below x: x - |x| u (1 + 2u) lies just past the midpoint, and rounds there. A result that would be
/// subnormal or zero becomes 0 if the sign bit of x is clear, and minus the least normal number if it is set.
struct StepDown : Elementwise<1> {
    static constexpr std::string_view name = "step_down";

    template <num::Ieee T>
    static constexpr T value(const T& x) {
        using Limits = std::numeric_limits<num::Lane<T>>;
        const T y = num::fma(num::abs(x), T{-Limits::epsilon() / 2 * (1 + Limits::epsilon())}, x);
        const T tiny{Limits::min()};
        return num::select(num::abs(y) < tiny, num::select(num::sign_of(x) < T(0), -tiny, T(0)), y);
    }
    static Value chain(const Site& /*at*/, std::size_t /*i*/, const Value& factor) { return factor; }
};

}  // namespace tenon::prim
