// Compiling a graph, and running its steps.
#include "tenon/backend/executable.hpp"

#include <fmt/core.h>

#include "backend/cpu/arena.hpp"
#include "backend/cpu/planner.hpp"
#include "backend/cpu/pool.hpp"
#include "tenon/ir/passes.hpp"

namespace tenon::backend {

struct Executable::State {
    std::string_view profile;
    const cpu::Target* target = nullptr;
    std::vector<AuditRow> audit;
    cpu::Schedule schedule;
    std::unique_ptr<cpu::Pool> pool;

    std::shared_ptr<std::byte> memory;  // each thread's scratch space, and then the arena
    std::size_t scratch_bytes = 0;
    std::vector<std::byte*> addresses;

    std::vector<Type> result_types;
    std::vector<Array> results;
    std::vector<Array> earlier_results;
    std::vector<void*> result_addresses;

    std::size_t threads() const { return pool ? pool->size() : 1; }
    cpu::Frame frame(std::size_t thread) const { return {addresses.data(), memory.get() + thread * scratch_bytes}; }
    static bool worth_threads(const cpu::Step& step) { return step.tasks > 1 && step.cycles >= cpu::parallel_cycles; }

    void place_buffers() {
        for (const auto& step : schedule.steps)
            scratch_bytes = std::max(scratch_bytes, cpu::round_up(step->scratch_bytes, cpu::line_bytes));
        const cpu::Arena arena = cpu::plan_arena(schedule);
        const std::size_t start = threads() * scratch_bytes;
        memory = detail::allocate<std::byte>(start + arena.bytes);
        std::fill_n(memory.get(), start + arena.bytes, std::byte{});
        for (cpu::BufferId buffer = 0; buffer < arena.offsets.size(); ++buffer) {
            const std::optional<std::size_t>& offset = arena.offsets[buffer];
            addresses.push_back(offset ? memory.get() + start + *offset
                                       : static_cast<std::byte*>(schedule.buffers[buffer].constant.get()));
        }
    }

    Array new_result(std::size_t i) const {
        return {result_types[i], detail::allocate<std::byte>(schedule.buffers[schedule.outputs[i]].bytes)};
    }
};

Executable::Executable(const Program& program, const Options& options, std::span<const Update> updates)
    : state_{std::make_unique<State>()} {
    constexpr std::size_t most_threads = 1024;
    if (options.threads > most_threads)
        fail(fmt::format("{} threads were asked for; the limit is {}", options.threads, most_threads));
    const StandardArithmetic standard;
    State& state = *state_;
    state.profile = options.profile.name;
    state.target = &cpu::find_target(options.simd);
    state.audit = accepted_audit(program, options.profile);

    const std::size_t threads = options.threads == 0 ? cpu::available_cores() : options.threads;
    const Program simplified = ir::simplify(cpu::expand(program, options.profile));
    state.schedule = cpu::Planner{simplified, options.profile, *state.target, threads}.plan();
    cpu::protect_updates(state.schedule, updates);
    if (threads > 1 &&
        std::ranges::any_of(state.schedule.steps, [](const auto& step) { return State::worth_threads(*step); })) {
        state.pool = std::make_unique<cpu::Pool>(threads);
    }
    state.place_buffers();

    for (std::size_t i = 0; i < program.outputs.size(); ++i) {
        state.result_types.push_back(program.nodes[program.outputs[i]].type);
        state.results.push_back(state.new_result(i));  // pages that are never written cost nothing
        state.earlier_results.push_back(state.new_result(i));
    }
    state.result_addresses.resize(program.outputs.size());
}

Executable::Executable(Executable&&) noexcept = default;
Executable& Executable::operator=(Executable&&) noexcept = default;
Executable::~Executable() = default;

void Executable::run(std::span<const void* const> inputs, std::span<void* const> outputs) {
    State& state = *state_;
    const cpu::Schedule& schedule = state.schedule;
    if (inputs.size() != schedule.inputs.size() || outputs.size() != schedule.outputs.size()) {
        fail(fmt::format("the graph has {} inputs and {} outputs, not {} and {}", schedule.inputs.size(),
                         schedule.outputs.size(), inputs.size(), outputs.size()));
    }
    for (std::size_t i = 0; i < inputs.size(); ++i)
        state.addresses[schedule.inputs[i]] = static_cast<std::byte*>(const_cast<void*>(inputs[i]));
    for (std::size_t i = 0; i < outputs.size(); ++i)
        state.addresses[schedule.outputs[i]] = static_cast<std::byte*>(outputs[i]);

    const StandardArithmetic standard;
    const cpu::Frame own = state.frame(0);
    for (const auto& step : schedule.steps) {
        if (state.pool && State::worth_threads(*step)) {
            state.pool->run(step->tasks,
                            [&](std::size_t task, std::size_t thread) { step->run(state.frame(thread), task); });
        } else {
            for (std::size_t task = 0; task < step->tasks; ++task) step->run(own, task);
        }
    }
}

std::span<const Array> Executable::run(std::span<const void* const> inputs) {
    State& state = *state_;
    // Copying the pointer orders this thread after the one that dropped its share.
    const auto is_shared = [](const Array& result) { return std::shared_ptr{result.block()}.use_count() > 2; };
    for (std::size_t i = 0; i < state.results.size(); ++i) {
        Array& result = state.results[i];
        if (is_shared(result)) {
            std::swap(result, state.earlier_results[i]);
            if (is_shared(result)) result = state.new_result(i);
        }
        state.result_addresses[i] = const_cast<void*>(result.block().get());
    }
    run(inputs, state.result_addresses);
    return state.results;
}

const std::vector<AuditRow>& Executable::audit() const { return state_->audit; }

std::string Executable::summary() const {
    std::map<std::string, std::size_t> counts;
    for (const AuditRow& row : audit()) ++counts[row.kernel];
    std::string kernels;
    for (const auto& [name, count] : counts)
        kernels += fmt::format("{}{} {}", kernels.empty() ? "" : ", ", count, name);
    const std::size_t threads = state_->threads();
    return fmt::format("{} on {}, {} thread{}: {} in {} steps", state_->profile, state_->target->name, threads,
                       threads == 1 ? "" : "s", kernels, state_->schedule.steps.size());
}

}  // namespace tenon::backend
