// max(x, 0). Its derivative at 0 is 0.
#pragma once

#include "tenon/ops/functions/extrema.hpp"

namespace tenon {
namespace prim {

struct Relu : Elementwise<1> {
    static constexpr std::string_view name = "relu";

    template <class T>
    static constexpr T value(const T& x) {
        return num::select(x <= T(0), T(0), x);
    }
    static Value chain(const auto& at, std::size_t /*i*/, const auto& factor) { return where(at.out, factor, 0); }

    /// Monotone, exact and 1-Lipschitz.
    static bound::Bound enclose(const auto& x) { return {relu(x.lower), relu(x.upper), x.error}; }
};

}  // namespace prim

TENON_UNARY(relu, prim::Relu)

}  // namespace tenon
