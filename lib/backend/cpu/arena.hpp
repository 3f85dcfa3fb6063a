// Laying out a schedule's memory.
#pragma once

#include <map>
#include <span>

#include "backend/cpu/schedule.hpp"
#include "tenon/backend/executable.hpp"

namespace tenon::backend::cpu {

/// Makes each update safe. Where a step would overwrite what is still to be read, the output goes to a buffer of
/// its own and is copied at the end.
void protect_updates(Schedule& schedule, std::span<const Update> updates);

struct Arena {
    std::size_t bytes = 0;
    std::map<BufferId, std::size_t> offsets;
};

/// Places buffers of the given bytes, such that those whose lives in `steps` do not overlap share memory.
Arena share_memory(const Steps& steps, const std::map<BufferId, std::size_t>& sizes);

/// The same for the temporaries of a schedule. Constants that no step reads are dropped.
Arena plan_arena(Schedule& schedule, std::size_t threads);

}  // namespace tenon::backend::cpu
