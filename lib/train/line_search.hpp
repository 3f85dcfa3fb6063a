// Searching along a descent direction.
#pragma once

#include <functional>

namespace tenon::optim {

/// The loss and its slope, at a length along the direction.
struct Trial {
    double length = 0;
    double loss = 0;
    double slope = 0;
};

struct Line {
    std::function<Trial(double length)> probe;
    std::function<void()> keep;  ///< Told that the last probe is the best so far.
};

/// A trial that meets the strong Wolfe conditions. If 25 probes find none, or the bracket narrows below `resolution`,
/// it is the best one, which may be `start`. A loss that is not finite counts as too far.
Trial search_line(const Line& line, const Trial& start, double length, double resolution);

}  // namespace tenon::optim
