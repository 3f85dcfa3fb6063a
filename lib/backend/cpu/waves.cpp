// Finding waves, and dealing out their tasks.
#include "backend/cpu/waves.hpp"

#include <map>
#include <numeric>
#include <ranges>
#include <utility>

namespace tenon::backend::cpu {

std::size_t parallel_cycles = 10'000;

namespace {

/// A few for each thread, so that one that is held up can be helped.
std::size_t tasks_of(const Step& step, std::size_t threads) {
    if (step.cycles < parallel_cycles) return 1;
    const std::size_t share = step.cycles / (parallel_cycles * threads);
    const std::size_t each = std::clamp<std::size_t>(std::min(share / 8, std::max<std::size_t>(share / 20, 4)), 1, 16);
    return std::min(divide_up(step.units, step.grain), each * threads);
}

/// Each thread has an equal run of its units, with its own part of each step. Its cheapest tasks come last, where the
/// others help.
class Wave : public Step {
public:
    Wave(Steps steps, std::size_t threads) : steps_{std::move(steps)} {
        std::multimap<std::size_t, const Step*, std::greater<>> order;  // by the cost of a task
        for (const auto& step : steps_) {
            order.emplace(step->cycles / tasks_of(*step, threads), step.get());
            reads.insert(reads.end(), step->reads.begin(), step->reads.end());
            writes.insert(writes.end(), step->writes.begin(), step->writes.end());
            scratch_bytes = std::max(scratch_bytes, step->scratch_bytes);
        }

        std::vector<std::vector<Task>> queues(threads);
        std::vector<std::size_t> loads(threads);
        for (const Step* step : std::views::values(order)) {
            const std::size_t tasks = tasks_of(*step, threads);
            const std::size_t grains = divide_up(step->units, step->grain);
            const auto cut = [&](std::size_t task) {
                return std::min(divide_up(grains * task, tasks) * step->grain, step->units);
            };
            for (std::size_t task = 0; task < tasks; ++task) {
                const auto idlest = static_cast<std::size_t>(std::ranges::min_element(loads) - loads.begin());
                const std::size_t thread = tasks == 1 ? idlest : task * threads / tasks;
                queues[thread].push_back({step, cut(task), cut(task + 1)});
                loads[thread] += step->cycles / step->units * (cut(task + 1) - cut(task)) + 1;
            }
        }
        const std::size_t longest = std::ranges::max(queues, {}, &std::vector<Task>::size).size();
        for (std::vector<Task>& queue : queues) {
            queue.resize(longest);
            tasks_.insert(tasks_.end(), queue.begin(), queue.end());
        }
        units = tasks_.size();
        shared = true;
    }

    void run(const Frame& frame, std::size_t first, std::size_t last) const override {
        for (const Task& task : std::span{tasks_}.subspan(first, last - first)) {
            if (task.step != nullptr) task.step->run(frame, task.first, task.last);
        }
    }

private:
    struct Task {
        const Step* step = nullptr;
        std::size_t first = 0;
        std::size_t last = 0;
    };

    Steps steps_;
    std::vector<Task> tasks_;
};

}  // namespace

void form_waves(Schedule& schedule, std::size_t threads, std::span<const Update> updates) {
    if (threads == 1) return;
    // An update's output lies where its input does.
    std::vector<BufferId> places(schedule.buffers.size());
    std::iota(places.begin(), places.end(), 0);
    for (const Update& update : updates) places[schedule.outputs[update.output]] = schedule.inputs[update.input];

    Steps open;
    std::map<BufferId, bool> touched;  // and whether written
    const auto close = [&] {
        if (std::ranges::any_of(open, [&](const auto& step) { return tasks_of(*step, threads) > 1; })) {
            schedule.steps.push_back(std::make_unique<Wave>(std::move(open), threads));
        } else {
            std::ranges::move(open, std::back_inserter(schedule.steps));
        }
        open.clear();
        touched.clear();
    };
    const auto is_touched = [&](const Use& use) { return touched.contains(places[use.buffer]); };
    const auto is_written = [&](const Use& use) { return is_touched(use) && touched[places[use.buffer]]; };
    for (auto& step : std::exchange(schedule.steps, {})) {
        const bool may_throw = step->units == 1;
        if (may_throw || std::ranges::any_of(step->reads, is_written) || std::ranges::any_of(step->writes, is_touched))
            close();
        for (const Use& use : step->reads) touched.try_emplace(places[use.buffer], false);
        for (const Use& use : step->writes) touched[places[use.buffer]] = true;
        open.push_back(std::move(step));
        if (may_throw) close();
    }
    close();
}

}  // namespace tenon::backend::cpu
