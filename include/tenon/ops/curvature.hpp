// The shape of a smooth function, which with its derivative rule is all that its linear relaxation needs.
#pragma once

#include <cstdint>

namespace tenon::bound {

/// A function that is convex on one side of 0 and concave on the other is named from left to right. `within_one`
/// says only that the second derivative is at most 1 in size.
enum class Curvature : std::uint8_t { convex, concave, convex_then_concave, concave_then_convex, within_one };

}  // namespace tenon::bound
