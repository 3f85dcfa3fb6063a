// The sine and the cosine.
#pragma once

#include "tenon/ops/functions/extrema.hpp"
#include "tenon/scalar/sin_cos.hpp"

namespace tenon {
namespace prim {

struct Wave : Elementwise<1> {
    static constexpr auto curvature = bound::Curvature::within_one;
    static constexpr bound::Accuracy accuracy{0x1p-21, 0x1p-40};

    /// An interval shorter than pi holds at most one turning point: a peak only if the slope goes from positive to
    /// negative, and a trough only if it goes the other way. The slope is at most 1.
    static bound::Bound between(const auto& x, auto wave, auto slope) {
        const auto turns = [&](const auto& before, const auto& after) {
            const auto may_rise = less_mask(-2 * accuracy.absolute, before);
            const auto may_fall = less_mask(after, 2 * accuracy.absolute);
            return where(less_mask(x.upper - x.lower, 3), may_rise * may_fall, 1);
        };
        const auto first = wave(x.lower);
        const auto last = wave(x.upper);
        const auto first_slope = slope(x.lower);
        const auto last_slope = slope(x.upper);
        return bound::approximated(where(turns(last_slope, first_slope), -1, min(first, last)),
                                   where(turns(first_slope, last_slope), 1, max(first, last)), x.error, accuracy);
    }
};

struct Sin : Wave {
    static constexpr std::string_view name = "sin";

    template <num::Transcendental T>
    static constexpr T value(const T& x) {
        return num::sin(x);
    }
    static Value chain(const auto& at, std::size_t /*i*/, const auto& factor) { return factor * cos(at.in[0]); }
    static bound::Bound enclose(const auto& x) {
        return between(x, [](const auto& at) { return sin(at); }, [](const auto& at) { return cos(at); });
    }
};

struct Cos : Wave {
    static constexpr std::string_view name = "cos";

    template <num::Transcendental T>
    static constexpr T value(const T& x) {
        return num::cos(x);
    }
    static Value chain(const auto& at, std::size_t /*i*/, const auto& factor) { return factor * -sin(at.in[0]); }
    static bound::Bound enclose(const auto& x) {
        return between(x, [](const auto& at) { return cos(at); }, [](const auto& at) { return -sin(at); });
    }
};

}  // namespace prim

TENON_UNARY(sin, prim::Sin)
TENON_UNARY(cos, prim::Cos)

}  // namespace tenon
