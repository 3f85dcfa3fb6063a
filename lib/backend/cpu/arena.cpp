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
    std::map<std::size_t, std::size_t> gaps{{0, SIZE_MAX}};  // from where to where
    std::multimap<std::size_t, std::pair<std::size_t, std::size_t>> deaths;
    for (const auto& [step, buffer] : births) {
        for (; !deaths.empty() && deaths.begin()->first < step; deaths.erase(deaths.begin())) {
            auto gap = gaps.insert(deaths.begin()->second).first;
            if (gap != gaps.begin() && std::prev(gap)->second == gap->first) --gap;
            while (const auto next = gaps.extract(gap->second)) gap->second = next.mapped();
        }
        const std::size_t bytes = round_up(sizes.at(buffer) + 1, line_bytes);
        const auto fits = [&](const auto& gap) { return gap.second - gap.first >= bytes; };
        const auto [offset, end] = *std::ranges::find_if(gaps, fits);
        gaps.erase(offset);
        if (offset + bytes < end) gaps[offset + bytes] = end;
        deaths.emplace(lives.at(buffer).last, std::pair{offset, offset + bytes});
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
