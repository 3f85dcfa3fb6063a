// The natural logarithm.
#pragma once

#include "tenon/ops/functions/extrema.hpp"
#include "tenon/scalar/exp_log.hpp"

namespace tenon {
namespace prim {

struct Log : Elementwise<1> {
    static constexpr std::string_view name = "log";
    static constexpr auto curvature = bound::Curvature::concave;
    static constexpr bound::Accuracy accuracy{0x1p-21, bound::least_normal};

    template <num::Transcendental T>
    static constexpr T value(const T& x) {
        return num::log(x);
    }
    static Value chain(const Site& at, std::size_t /*i*/, const auto& factor) { return factor / at.in[0]; }

    /// Increasing, with a slope of at most 1 / min x. An end at or below 0 gives an endpoint that is not finite.
    static bound::Bound enclose(const auto& x) {
        return bound::increasing(Log{}, x, bound::above(1 / x.lower), accuracy);
    }
};

}  // namespace prim

TENON_UNARY(log, prim::Log)

}  // namespace tenon
