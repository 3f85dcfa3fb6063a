// Derivatives of untyped graphs. Both modes only append ordinary nodes, so they nest to any order.
// Nodes that repeat each other are swept once. To nest, differentiate with respect to inputs or aliases.
#pragma once

#include "tenon/graph/value.hpp"

namespace tenon::autograd {

/// Reverse mode: for each of `inputs`, the sum over `outputs` of the cotangent times the Jacobian.
/// The inputs count as independent: nothing flows through one into what it was computed from.
std::vector<Value> pull_back(std::span<const Value> outputs, std::span<const Value> cotangents,
                             std::span<const Value> inputs);

/// Forward mode: for each of `outputs`, the sum over `inputs` of the Jacobian times the tangent.
std::vector<Value> push_forward(std::span<const Value> outputs, std::span<const Value> inputs,
                                std::span<const Value> tangents);

/// The gradients of one number with respect to `inputs`.
std::vector<Value> gradients(const Value& output, std::span<const Value> inputs);

/// From a graph that returns one number, the graph that returns its gradient in each real input.
Program gradient(const Program& program);

}  // namespace tenon::autograd
