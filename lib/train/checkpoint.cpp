// Writing and checking checkpoints.
#include "train/checkpoint.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <filesystem>

#include "train/memory.hpp"

namespace tenon::train {
namespace {

std::string key(std::string_view name) { return fmt::format("{}{}", nn::detail::checkpoint_prefix, name); }

void require_writable(const Path& path) {
    const std::filesystem::path folder = std::filesystem::path{path.text}.parent_path() / ".";
    if (::access(folder.c_str(), W_OK | X_OK) != 0)
        fail(fmt::format("cannot write {}: {}", path.text, std::generic_category().message(errno)));
    if (std::error_code absent; path.text.empty() || std::filesystem::is_directory(path.text, absent))
        fail(fmt::format("cannot write the checkpoint '{}': it does not name a file", path.text));
}

}  // namespace

Checkpoints::Checkpoints(const nn::Problem& problem, const Stepper& stepper, std::size_t samples,
                         const Options& options)
    : problem_{problem},
      stepper_{stepper},
      settings_{{"scalar", to_string(problem.dtype)},
                {"samples", std::to_string(samples)},
                {"samples_per_step", std::to_string(std::min(options.samples_per_step, samples))},
                {"shuffle", options.shuffle ? "true" : "false"},
                {"seed", std::to_string(options.seed)}} {
    if (options.checkpoint_every != 0 && !options.checkpoint)
        fail("checkpoint_every is set, but no checkpoint file is");
    if (options.checkpoint && backend::Team::of(options.share).leads()) require_writable(*options.checkpoint);
}

void Checkpoints::save(const Path& path, const std::vector<double>& losses) const {
    const std::vector<Array>& memory = stepper_.memory();
    files::NamedArrays file = nn::detail::named_state(problem_.slots, memory);
    std::size_t place = problem_.slots.size();
    for (const std::string& name : stepper_.names()) file[key(name)] = memory[place++];
    file[key("losses")] = Array::build<double>({losses.size()}, [&](double* out) { std::ranges::copy(losses, out); });
    for (const auto& [name, value] : settings_) file.metadata[key(name)] = value;
    files::write_safetensors(path, file);
}

std::vector<double> Checkpoints::load(const Path& path) const {
    const auto refuse = [&](const std::string& why) { fail(fmt::format("cannot resume from {}: {}", path.text, why)); };
    files::NamedArrays file = files::read_safetensors(path);
    const auto losses = file.extract(key("losses"));
    if (!losses) refuse("it is not a trainer's checkpoint; to start from its weights, use `model.load`");
    require_type(losses.mapped().type(), {dtype_of<double>, {losses.mapped().size()}}, path.text + ": " + losses.key());
    for (const auto& [name, value] : settings_) {
        if (const std::string& saved = file.metadata[key(name)]; saved != value)
            refuse(fmt::format("it was saved with {} = {}, but this run has {}", name, saved, value));
    }

    std::vector<Array> memory =
        nn::detail::state_in(file, path, problem_.slots, *ir::builtin_arithmetic(problem_.dtype));
    for (const std::string& name : stepper_.names()) {
        const auto entry = file.extract(key(name));
        if (!entry) refuse(fmt::format("'{}' is missing, so another optimizer wrote it", key(name)));
        require_type(entry.mapped().type(), stepper_.memory()[memory.size()].type(), path.text + ": " + entry.key());
        memory.push_back(entry.mapped());
    }
    for (const auto& [name, array] : file) {
        if (name.starts_with(nn::detail::checkpoint_prefix)) refuse(fmt::format("this optimizer has no '{}'", name));
    }
    overwrite(memory, stepper_.memory());
    const auto* first = losses.mapped().data<double>();
    return {first, first + losses.mapped().size()};
}

}  // namespace tenon::train
