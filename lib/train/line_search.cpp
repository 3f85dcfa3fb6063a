// Bracketing and zooming with cubic interpolation.
#include "train/line_search.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

namespace tenon::optim {
namespace {

/// Where the cubic through two trials is least, kept in [least, most]. The middle, if it has no minimum.
double interpolate(const Trial& a, const Trial& b, double least, double most) {
    const double width = b.length - a.length;
    const double bend = a.slope + b.slope - 3 * (b.loss - a.loss) / width;
    const double root = std::copysign(std::sqrt(bend * bend - a.slope * b.slope), width);
    const double best = b.length - width * (b.slope + root - bend) / (b.slope - a.slope + 2 * root);
    return std::isnan(best) ? (least + most) / 2 : std::clamp(best, least, most);
}

}  // namespace

Trial search_line(const Line& line, const Trial& start, double length, double resolution) {
    constexpr double decrease = 1e-4;
    constexpr double curvature = 0.9;
    Trial best = start;
    std::optional<Trial> beyond;  // an acceptable length lies between it and the best
    for (int probes = 0; probes < 25; ++probes) {
        const Trial before = best;
        const Trial trial = line.probe(length);
        if (std::isfinite(trial.loss + trial.slope) && trial.loss < best.loss &&
            trial.loss <= start.loss + decrease * length * start.slope) {
            line.keep();
            best = trial;
            if (std::abs(trial.slope) <= -curvature * start.slope) break;
            if (trial.slope * (beyond ? beyond->length - before.length : 1) >= 0) beyond = before;
        } else {
            beyond = trial;
        }
        if (!beyond) {
            length = interpolate(before, best, length + (length - before.length) / 100, 10 * length);
            continue;
        }
        const auto [near, far] = std::minmax(best.length, beyond->length);
        if (far - near <= resolution) break;
        length = interpolate(best, *beyond, near + (far - near) / 10, far - (far - near) / 10);
    }
    return best;
}

}  // namespace tenon::optim
