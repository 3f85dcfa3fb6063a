// What optimizers and schedules share.
#pragma once

#include <fmt/core.h>

#include <limits>

#include "tenon/shape/error.hpp"

namespace tenon::optim {

/// Fails unless least <= value < limit.
inline void require_setting(std::string_view name, double value, double least = 0,
                            double limit = std::numeric_limits<double>::infinity()) {
    if (value >= least && value < limit) return;
    fail(fmt::format("{} is {}, but must lie in [{}, {})", name, value, least, limit));
}

/// By squaring, since `std::pow` differs from library to library. It stops once the result is below 2^-64.
inline double power(double base, std::size_t exponent) {
    double result = 1;
    for (; exponent > 0 && result > 0x1p-64; exponent /= 2, base *= base) result *= exponent % 2 == 1 ? base : 1;
    return result;
}

}  // namespace tenon::optim
