// Interval propagation as a graph transform: the bounds of every node, as values of another graph.
#pragma once

#include <functional>
#include <optional>

#include "tenon/ops/bound.hpp"
#include "tenon/scalar/policy.hpp"

namespace tenon::verify {

/// One number that must be finite for the bounds of a node, and of all that follows it, to hold.
struct Guard {
    NodeId node;
    Value value;
};

class Enclosure {
public:
    /// Sees the bound that a rule gave a node, before its error is capped at its width, and returns the bound that
    /// later nodes use. It is not called for a node that is not real, or that only moves elements to known places.
    using Refine = std::function<bound::Bound(NodeId, const bound::Bound&)>;

    /// Given a node other than an input and its operands' bounds, a bound to use in place of the built-in rule's.
    using Override = std::function<std::optional<bound::Bound>(NodeId, std::span<const bound::Bound>)>;

    /// Records the bounds of `program` in the graph of `inputs`. They cover the exact graph, and its executions under
    /// `policy`; or without one, in any order of summation.
    Enclosure(const Program& program, const Builder& builder, std::span<const bound::Bound> inputs,
              std::optional<Policy> policy = {}, Refine refine = {}, Override given = {});

    const Program& program() const { return *program_; }
    /// That of an integer or bool node is a point of its own type, or else a float32 interval.
    const bound::Bound& operator[](NodeId id) const { return bounds_[id]; }
    /// Without a policy, the roundings that the node's rule charged to each term; 0 if it has no terms.
    std::size_t roundings(NodeId id) const { return terms_[id]; }
    /// What a product can lose to underflow if a runtime applies its operands' scalar factors after it; or empty.
    Value moved_loss(NodeId id) const;
    const std::vector<Guard>& guards() const { return guards_; }

    /// Bounds on `weights` [n, outputs] times the node's flattened value, in exact arithmetic. Where the node is an
    /// affine layer the weights are folded into it, which is tighter than combining its bounds.
    bound::Bound combine(NodeId id, const Value& weights);

private:
    bound::Bound enclose(NodeId id, std::vector<bound::Bound> in);
    /// A rule's result, guarded, and refined or capped.
    bound::Bound settle(NodeId id, bound::Bound result);
    /// A bound from a user's rule, with its types checked and no end subnormal.
    bound::Bound vetted(NodeId id, const bound::Bound& given) const;
    template <class P>
    bound::Bound enclose_primitive(NodeId id, const P& primitive, const std::vector<bound::Bound>& in);
    /// Operand i of the addition `id`, as its share of the whole sum.
    bound::Bound share(NodeId id, std::size_t i, const bound::Bound& operand);
    /// A constant factor or divisor `id`, which a runtime may fold into the terms of the sum before it.
    bound::Bound distribute(NodeId id, const std::vector<bound::Bound>& in);
    /// At least each product of the scalar constants that scale a value, and of their reciprocals; empty if none does.
    Value moved_scale(NodeId id) const;
    /// At least each term of the sum `id`, and each factor of a term.
    Value largest_part(NodeId id) const;
    void find_sums();
    void guard(NodeId id, const Value& size, double factor = 1);

    const Program* program_;
    Builder builder_;
    std::optional<Policy> policy_;
    Refine refine_;
    Override given_;
    std::vector<std::size_t> terms_;  ///< Of the largest sum that the node is a part of, or 0.
    std::vector<bool> varies_;        ///< Whether the node depends on an input.
    std::vector<bool> absorbed_;      ///< Whether the node's terms may be mixed with its consumer's.
    std::vector<bound::Bound> bounds_;
    std::vector<Guard> guards_;
};

/// An input's bound, with ends moved outward so that none is subnormal.
bound::Bound source_bound(const Value& lower, const Value& upper);

/// The largest element, or 0 if there is none.
Value largest(const Value& x);

/// Fails, naming the node, unless all `count` values of its guard are finite.
void require_finite(const Program& program, NodeId node, const float* values, std::size_t count);

}  // namespace tenon::verify
