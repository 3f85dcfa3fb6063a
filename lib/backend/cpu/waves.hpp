// Sharing steps among threads.
#pragma once

#include <span>

#include "backend/cpu/schedule.hpp"
#include "tenon/backend/executable.hpp"

namespace tenon::backend::cpu {

/// Cuts the costly steps into tasks, and joins neighbours that do not depend on each other, so that threads need not
/// meet between them. The result is a step whose units are tasks, and which is `shared`.
void form_waves(Schedule& schedule, std::size_t threads, std::span<const Update> updates);

}  // namespace tenon::backend::cpu
