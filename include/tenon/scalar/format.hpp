// The bit layout of the hardware's floating-point types.
#pragma once

#include <cstdint>
#include <limits>

#include "tenon/scalar/dtype.hpp"

namespace tenon::num {

template <Native T>
struct Format {
    using Bits = std::conditional_t<std::same_as<T, float>, std::uint32_t, std::uint64_t>;

    static constexpr int fraction_bits = std::numeric_limits<T>::digits - 1;
    static constexpr int bias = std::numeric_limits<T>::max_exponent - 1;
    static constexpr Bits sign_mask = Bits{1} << (8 * sizeof(T) - 1);
    static constexpr Bits fraction_mask = (Bits{1} << fraction_bits) - 1;
    static constexpr Bits one_bits = Bits{bias} << fraction_bits;
};

}  // namespace tenon::num
