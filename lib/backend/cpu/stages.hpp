// Taking one block of rows or samples after another through a run of steps.
#pragma once

#include "backend/cpu/schedule.hpp"

namespace tenon::backend::cpu {

/// Joins into one step those that pass each part of their results on to the same part of the next, as the samples of
/// a batch do. A thread then takes a slice through all of them while it is in its cache, and waits for no other.
/// What only they read stays in that thread's scratch space.
void join_stages(Schedule& schedule, std::size_t threads);

}  // namespace tenon::backend::cpu
