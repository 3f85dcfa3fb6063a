// A graph as a straight line of kernel calls on one workspace.
#pragma once

#include <map>

#include "tenon/backend/profile.hpp"

namespace tenon::firmware {

struct Body {
    std::string constants;  ///< The definitions of the weights.
    std::size_t constant_bytes = 0;
    /// They read `x0`, `x1`, ... and write to `w`. One returns false at an index that is out of range.
    std::string statements;
    bool can_fail = false;
    std::vector<std::string> results;  ///< Dense, and in the workspace or among the constants.

    /// The element type and length of each array of the workspace, by name.
    std::map<std::string, std::pair<DType, std::size_t>> workspace;
};

Body body_of(const Program& program, const backend::Profile& profile);

}  // namespace tenon::firmware
