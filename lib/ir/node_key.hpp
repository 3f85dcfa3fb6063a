// Telling when two nodes have the same value.
#pragma once

#include "tenon/graph/program.hpp"

namespace tenon::ir {

/// Equal keys mean equal values, if equal `parents` do. It is not for inputs.
std::string key_of(const Node& node, std::vector<NodeId> parents);

}  // namespace tenon::ir
