// Laying out a schedule's memory.
#pragma once

#include <span>

#include "backend/cpu/schedule.hpp"
#include "tenon/backend/executable.hpp"

namespace tenon::backend::cpu {

/// Makes each update safe. Where a step would overwrite what is still to be read, the output goes to a buffer of
/// its own and is copied at the end.
void protect_updates(Schedule& schedule, std::span<const Update> updates);

struct Arena {
    std::size_t bytes = 0;
    std::vector<std::optional<std::size_t>> offsets;  ///< By buffer; only temporaries have one.
};

/// Temporaries whose lives do not overlap share memory. Constants that no step reads are dropped.
Arena plan_arena(Schedule& schedule);

}  // namespace tenon::backend::cpu
