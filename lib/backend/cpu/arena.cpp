// Buffer lifetimes, and what follows from them.
#include "backend/cpu/arena.hpp"

#include <map>

#include "backend/cpu/steps.hpp"

namespace tenon::backend::cpu {
namespace {

/// The first and the last step that touch a buffer.
struct Life {
    std::size_t first;
    std::size_t last;
};

std::vector<std::optional<Life>> lives_of(const Schedule& schedule) {
    std::vector<std::optional<Life>> lives(schedule.buffers.size());
    for (std::size_t i = 0; i < schedule.steps.size(); ++i) {
        for (const auto* list : {&schedule.steps[i]->reads, &schedule.steps[i]->writes}) {
            for (const BufferId buffer : *list) lives[buffer] = Life{lives[buffer].value_or(Life{i, i}).first, i};
        }
    }
    return lives;
}

}  // namespace

void protect_updates(Schedule& schedule, std::span<const Update> updates) {
    const auto lives = lives_of(schedule);
    for (const Update& update : updates) {
        const BufferId read = schedule.inputs.at(update.input);
        const BufferId written = schedule.outputs.at(update.output);
        const std::size_t writer = lives[written].value().first;
        const std::optional<Life>& input = lives[read];
        if (!input || input->last < writer ||
            (input->last == writer && schedule.steps[writer]->can_overwrite(read, written)))
            continue;

        const std::size_t bytes = schedule.buffers[written].bytes;
        schedule.outputs[update.output] = schedule.buffers.size();
        schedule.buffers.push_back({bytes});
        schedule.steps.push_back(bytes_step(written, 0, schedule.outputs[update.output], bytes));
    }
}

Arena plan_arena(Schedule& schedule) {
    auto lives = lives_of(schedule);
    for (const auto* list : {&schedule.inputs, &schedule.outputs}) {
        for (const BufferId buffer : *list) lives[buffer].reset();
    }

    Arena arena{0, std::vector<std::optional<std::size_t>>(lives.size())};
    std::multimap<std::size_t, BufferId> births;
    for (BufferId buffer = 0; buffer < lives.size(); ++buffer) {
        if (!lives[buffer]) schedule.buffers[buffer].constant.reset();
        if (lives[buffer] && !schedule.buffers[buffer].constant) births.emplace(lives[buffer]->first, buffer);
    }

    // Each buffer takes the lowest gap that fits when its life begins.
    struct Tenant {
        std::size_t end;
        std::size_t last_step;
    };
    std::map<std::size_t, Tenant> occupied;
    for (const auto& [step, buffer] : births) {
        std::erase_if(occupied, [now = step](const auto& entry) { return entry.second.last_step < now; });
        const std::size_t bytes = round_up(schedule.buffers[buffer].bytes + 1, line_bytes);
        std::size_t offset = 0;
        for (const auto& [start, tenant] : occupied) {
            if (offset + bytes <= start) break;
            offset = tenant.end;
        }
        occupied[offset] = {offset + bytes, lives[buffer].value().last};
        arena.offsets[buffer] = offset;
        arena.bytes = std::max(arena.bytes, offset + bytes);
    }
    return arena;
}

}  // namespace tenon::backend::cpu
