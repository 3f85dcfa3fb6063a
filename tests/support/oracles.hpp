// What bounds are tested against: exact arithmetic, and executions that use every freedom a bound allows.
#pragma once

#include "support/random.hpp"
#include "tenon/graph/program.hpp"
#include "tenon/verify/box.hpp"

namespace tenon::test {

/// A float32 graph's value at every node in rational arithmetic. Irrational functions are good to 400 bits.
class ExactRun {
public:
    ExactRun(const Program& program, const std::vector<Array>& arguments);

    /// Whether each element of the node lies between the ends, which have one element or as many as the node.
    bool within(NodeId node, const verify::Ends& ends) const;
    /// The same for `weights` [n, elements] times the node.
    bool combination_within(NodeId node, const Array& weights, const verify::Ends& ends) const;
    /// Whether each element is at most `distance` from the computed one.
    bool near(NodeId node, const Array& computed, float distance) const;

private:
    std::vector<Array> values_;
};

/// Every node's value in binary32. Each product or sum is mixed with the additions after it, in a random order and
/// bracketing, fused or not, and with subnormals flushed or not.
std::vector<Array> shuffled_run(const Program& program, const Array& argument, Random& random);

/// Whether each element of a float32 array lies between the ends, which have one element or as many.
bool within(const Array& values, const verify::Ends& ends);

/// A box that is a point, narrow or wide; and a corner of it or a point inside.
verify::Ends random_region(Random& random, const Dims& dims, bool awkward);
Array random_point(Random& random, const verify::Ends& region);

}  // namespace tenon::test
