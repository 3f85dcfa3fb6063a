// Buffer lifetimes, and what follows from them.
#include "backend/cpu/arena.hpp"

#include "backend/cpu/steps.hpp"

namespace tenon::backend::cpu {
namespace {

/// The first and the last step that touch a buffer.
struct Life {
    std::size_t first;
    std::size_t last;
};

std::map<BufferId, Life> lives_of(const Steps& steps) {
    std::map<BufferId, Life> lives;
    for (std::size_t i = 0; i < steps.size(); ++i) {
        for (const auto* list : {&steps[i]->reads, &steps[i]->writes}) {
            for (const Use& use : *list) lives.try_emplace(use.buffer, Life{i, i}).first->second.last = i;
        }
    }
    return lives;
}

Arena fit(const std::map<BufferId, Life>& lives, const std::map<BufferId, std::size_t>& sizes) {
    Arena arena;
    std::multimap<std::size_t, BufferId> births;
    for (const auto& [buffer, bytes] : sizes) births.emplace(lives.at(buffer).first, buffer);

    // Each buffer takes the lowest gap that fits when its life begins.
    struct Tenant {
        std::size_t end;
        std::size_t last_step;
    };
    std::map<std::size_t, Tenant> occupied;
    for (const auto& [step, buffer] : births) {
        std::erase_if(occupied, [now = step](const auto& entry) { return entry.second.last_step < now; });
        const std::size_t bytes = round_up(sizes.at(buffer) + 1, line_bytes);
        std::size_t offset = 0;
        for (const auto& [start, tenant] : occupied) {
            if (offset + bytes <= start) break;
            offset = tenant.end;
        }
        occupied[offset] = {offset + bytes, lives.at(buffer).last};
        arena.offsets[buffer] = offset;
        arena.bytes = std::max(arena.bytes, offset + bytes);
    }
    return arena;
}

}  // namespace

void protect_updates(Schedule& schedule, std::span<const Update> updates) {
    if (updates.empty()) return;
    const auto lives = lives_of(schedule.steps);
    for (const Update& update : updates) {
        const BufferId read = schedule.inputs.at(update.input);
        const BufferId written = schedule.outputs.at(update.output);
        const std::size_t writer = lives.at(written).first;
        const auto input = lives.find(read);
        if (input == lives.end() || input->second.last < writer ||
            (input->second.last == writer && schedule.steps[writer]->can_overwrite(read, written)))
            continue;

        const std::size_t bytes = schedule.buffers[written].bytes;
        schedule.outputs[update.output] = schedule.buffers.size();
        schedule.buffers.push_back({bytes});
        schedule.steps.push_back(bytes_step(written, 0, schedule.outputs[update.output], bytes));
    }
}

Arena share_memory(const Steps& steps, const std::map<BufferId, std::size_t>& sizes) {
    return fit(lives_of(steps), sizes);
}

Arena plan_arena(Schedule& schedule, std::size_t threads) {
    std::vector<bool> is_read(schedule.buffers.size());
    std::map<BufferId, std::size_t> sizes;
    for (const auto& step : schedule.steps) {
        for (const Use& use : step->reads) is_read[use.buffer] = true;
        for (const Use& use : step->writes) sizes[use.buffer] = schedule.buffers[use.buffer].bytes;
    }
    for (const BufferId output : schedule.outputs) sizes.erase(output);
    for (BufferId buffer = 0; buffer < is_read.size(); ++buffer) {
        if (!is_read[buffer]) schedule.buffers[buffer].constant.reset();
    }

    // Among threads a buffer follows only one of its own size, so that each thread meets the same cache lines in both.
    std::map<std::size_t, std::map<BufferId, std::size_t>> classes;
    for (const auto& [buffer, bytes] : sizes) classes[threads > 1 ? bytes : 0][buffer] = bytes;
    const auto lives = lives_of(schedule.steps);
    Arena arena;
    for (const auto& [size, members] : classes) {
        const Arena part = fit(lives, members);
        for (const auto& [buffer, offset] : part.offsets) arena.offsets[buffer] = arena.bytes + offset;
        arena.bytes += part.bytes;
    }
    return arena;
}

}  // namespace tenon::backend::cpu
