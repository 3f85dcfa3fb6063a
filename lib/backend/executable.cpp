// Compiling a graph, and running its steps.
#include "tenon/backend/executable.hpp"

#include <fmt/core.h>

#include <map>

#include "backend/cpu/runner.hpp"
#include "tenon/scalar/environment.hpp"

namespace tenon::backend {

struct Executable::State {
    std::string_view profile;
    std::vector<AuditRow> audit;
    std::optional<cpu::Runner> cpu;
    std::size_t input_count = 0;

    std::vector<Type> result_types;
    std::vector<Array> results;
    std::vector<Array> earlier_results;
    std::vector<void*> result_addresses;

    Array new_result(std::size_t i) const {
        const Type& type = result_types[i];
        return {type, detail::allocate<std::byte>(type.dims.size() * type.dtype.bits / 8)};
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
    state.audit = accepted_audit(program, options.profile);

    state.input_count = program.inputs.size();
    for (std::size_t i = 0; i < program.outputs.size(); ++i) {
        state.result_types.push_back(program.nodes[program.outputs[i]].type);
        state.results.push_back(state.new_result(i));  // pages that are never written cost nothing
        state.earlier_results.push_back(state.new_result(i));
    }
    state.result_addresses.resize(program.outputs.size());
    state.cpu.emplace(program, options, updates);
}

Executable::Executable(Executable&&) noexcept = default;
Executable& Executable::operator=(Executable&&) noexcept = default;
Executable::~Executable() = default;

void Executable::run(std::span<const void* const> inputs, std::span<void* const> outputs) {
    State& state = *state_;
    if (inputs.size() != state.input_count || outputs.size() != state.results.size()) {
        fail(fmt::format("the graph has {} inputs and {} outputs, not {} and {}", state.input_count,
                         state.results.size(), inputs.size(), outputs.size()));
    }
    const StandardArithmetic standard;
    state.cpu->run(inputs, outputs);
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
    const std::size_t threads = state_->cpu->threads();
    return fmt::format("{} on {}, {} thread{}: {} in {} steps", state_->profile, state_->cpu->target().name, threads,
                       threads == 1 ? "" : "s", kernels, state_->cpu->schedule().steps.size());
}

}  // namespace tenon::backend
