// The absolute value. Its derivative at 0 is 0.
#pragma once

#include "tenon/ops/functions/extrema.hpp"

namespace tenon {
namespace prim {

struct Abs : Elementwise<1> {
    static constexpr std::string_view name = "abs";

    template <class T>
    static constexpr T value(const T& x) {
        return num::abs(x);
    }
    static Value chain(const auto& at, std::size_t /*i*/, const auto& factor) {
        return where(at.in[0], where(less_mask(at.in[0], 0), -factor, factor), 0);
    }

    /// Exact and 1-Lipschitz.
    static bound::Bound enclose(const bound::Bound& x) { return {bound::mignitude(x), bound::magnitude(x), x.error}; }
};

}  // namespace prim

TENON_UNARY(abs, prim::Abs)

}  // namespace tenon
