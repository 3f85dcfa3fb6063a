// Rewriting a graph into the nodes that the planner places.
#pragma once

#include "tenon/backend/profile.hpp"

namespace tenon::backend::cpu {

/// A graph with the same bits: simplified, and with some nodes replaced by others that run faster.
Program prepare(const Program& program, const Profile& profile, std::size_t threads);

}  // namespace tenon::backend::cpu
