// Hulls of rows, and directed decimals.
#include "cert/summary.hpp"

#include <fmt/core.h>

#include <cmath>

namespace tenon::cert {

Range output_range(const Certificate& certificate, const Program& program) {
    Range hull{std::numeric_limits<float>::infinity(), -std::numeric_limits<float>::infinity()};
    for (const NodeId id : program.outputs) {
        const Range& own = certificate.ranges[id].enclosure;
        hull = {std::min(hull.lo, own.lo), std::max(hull.hi, own.hi)};
    }
    return hull;
}

float output_round_off(const Certificate& certificate, const Program& program) {
    float most = 0;
    for (const NodeId id : program.outputs) most = std::max(most, certificate.ranges[id].round_off);
    return most;
}

// Rounding to nearest moves a number by at most half of 10^(1 - digits) of itself.
std::string outward(double end, int direction, int digits) {
    const bool short_enough = fmt::format("{:.{}g}", end, digits) == fmt::format("{:.150g}", end);
    const double margin = short_enough ? 0 : std::abs(end) * std::pow(10, 1 - digits);
    return fmt::format("{:.{}g}", end + margin * direction + 0.0, digits);
}

}  // namespace tenon::cert
