// The square root, correctly rounded.
#pragma once

#include "tenon/ops/functions/extrema.hpp"

namespace tenon {
namespace prim {

struct Sqrt : Elementwise<1> {
    static constexpr std::string_view name = "sqrt";
    static constexpr auto curvature = bound::Curvature::concave;

    template <num::HasSqrt T>
    static constexpr T value(const T& x) {
        return num::sqrt(x);
    }
    static Value chain(const auto& at, std::size_t /*i*/, const auto& factor) { return factor / (at.out + at.out); }

    /// |sqrt(x + e) - sqrt(x)| is at most sqrt(e), and at most e / (2 sqrt(min x)). A negative end gives NaN.
    static bound::Bound enclose(const auto& x) {
        using namespace bound;
        const auto least = sqrt(x.lower + 0);  // -0 becomes +0
        const auto anywhere = decltype(least){above(sqrt(x.error))};
        const auto carried = where(least, min(anywhere, above(x.error / (2 * below(least)))), anywhere);
        return rounded(least, sqrt(x.upper), carried);
    }
};

}  // namespace prim

TENON_UNARY(sqrt, prim::Sqrt)

}  // namespace tenon
