// Which elements each linear primitive connects.
#pragma once

#include <vector>

#include "tenon/graph/value.hpp"
#include "verify/linear/network.hpp"

namespace tenon::verify::linear {

/// A `Pattern` with its storage.
struct OwnedPattern {
    std::vector<Group> groups;
    std::vector<Place> runs;
    Stride results{};
    Stride terms{};

    Pattern view() const { return {groups, runs, results, terms}; }
};

struct Connections {
    std::vector<Link> pairs;
    OwnedPattern backward;
    OwnedPattern forward;
    std::size_t roundings = 1;  ///< The most additions that the backward sweep makes into one element of the parent.

    Edge::Kind kind(std::size_t own_size, std::size_t parent_size) const;
};

/// Of operand `varying` of a matrix product or a convolution, whose weights are the other operand. A convolution's
/// varying operand is its first.
Connections product_connections(const Op& op, const Dims& a, const Dims& b, std::size_t varying);

/// Of operand `varying` of a primitive that moves or sums elements. Index operands are given; real ones are empty.
Connections link_connections(const Op& op, std::span<const Type> operands, std::span<const Array> indices,
                             std::size_t varying);

}  // namespace tenon::verify::linear
