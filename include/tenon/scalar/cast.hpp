// Converting one number to another element type.
#pragma once

#include <limits>

#include "tenon/scalar/dtype.hpp"

namespace tenon::num {

/// To a floating type it rounds to nearest. From a real to an integer it rounds toward zero and saturates, and NaN
/// gives 0. Between integers it wraps. To `bool` it is whether `x` is not zero.
template <Element To, Element From>
constexpr To cast(const From& x) {
    if constexpr (std::floating_point<From> && std::integral<To> && !std::same_as<To, bool>) {
        using Limits = std::numeric_limits<To>;
        if (x >= static_cast<From>(Limits::max())) return Limits::max();
        if (x > static_cast<From>(Limits::min())) return static_cast<To>(x);
        return x <= 0 ? Limits::min() : To{0};
    } else {
        return static_cast<To>(x);  // NOLINT(bugprone-signed-char-misuse)
    }
}

}  // namespace tenon::num
