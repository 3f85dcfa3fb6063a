// Making and checking regions.
#include "tenon/verify/box.hpp"

#include <fmt/core.h>

#include <bit>
#include <cmath>

#include "tenon/scalar/environment.hpp"

namespace tenon::verify {
namespace {

/// The greatest binary32 number at or below a + b. It does not branch, since either way is as likely.
float sum_below(double a, double b) {
    const double sum = a + b;
    const double lost = (a - (sum - (sum - a))) + (b - (sum - a));  // Knuth's two-sum: a + b = sum + lost
    const auto near = static_cast<float>(sum);
    const std::int32_t too_high = near - sum > lost ? 1 : 0;
    const auto bits = std::bit_cast<std::int32_t>(near);  // a zero that is too high has its sign bit set
    return std::bit_cast<float>(bits < 0 ? bits + too_high : bits - too_high);
}

}  // namespace

void require_region(const Ends& region, const Dims& dims) {
    const StandardArithmetic standard;
    require_type(region.lower.type(), {dtype_of<float>, dims}, "the region's lower end");
    require_type(region.upper.type(), {dtype_of<float>, dims}, "the region's upper end");
    const auto* lower = region.lower.data<float>();
    const auto* upper = region.upper.data<float>();
    for (std::size_t i = 0, size = dims.size(); i < size; ++i) {
        if (std::isfinite(lower[i]) && std::isfinite(upper[i]) && lower[i] <= upper[i]) continue;
        fail(fmt::format("element {} of the region is [{}, {}], but its ends must be finite and in order", i, lower[i],
                         upper[i]));
    }
}

void detail::write_ball(const float* centre, std::size_t size, const Perturbation& by, float* lower, float* upper) {
    const StandardArithmetic standard;
    if (!(by.epsilon >= 0 && std::isfinite(by.epsilon)))
        fail(fmt::format("epsilon is {}, but must be finite and not negative", by.epsilon));
    if (!(by.least <= by.most)) fail(fmt::format("the range [{}, {}] is empty", by.least, by.most));
    const float least = sum_below(by.least, 0);
    const float most = -sum_below(-by.most, 0);
    for (std::size_t i = 0; i < size; ++i) {
        if (!(least <= centre[i] && centre[i] <= most))
            fail(fmt::format("element {} is {}, outside the range [{}, {}]", i, centre[i], by.least, by.most));
        lower[i] = std::max(least, sum_below(centre[i], -by.epsilon));
        upper[i] = std::min(most, -sum_below(-centre[i], -by.epsilon));
    }
}

}  // namespace tenon::verify
