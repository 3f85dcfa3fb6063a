// Starting multipliers.
#include "verify/search/arguments.hpp"

namespace tenon::verify {

std::vector<Argument> arguments_for(const Goal& goal, const Task& task, bool each_limit) {
    constexpr std::size_t most_limits = 15;
    std::vector<Argument> arguments;
    for (const std::uint32_t which : task.domain.open) {
        const std::size_t limits = goal.cases[task.domain.region][which].size();
        const auto hint = std::ranges::find(task.hints, which, &Argument::against);
        Argument next = hint != task.hints.end()
                            ? *hint
                            : Argument{nullptr,
                                       which,
                                       std::vector(limits, 1 / static_cast<float>(std::max<std::size_t>(limits, 1))),
                                       {}};
        next.domain = &task.domain;
        next.multipliers.resize(limits + task.domain.splits.size());
        for (std::size_t k = 0; each_limit && limits > 1 && k < std::min(limits, most_limits); ++k) {
            std::vector<float>& multipliers = arguments.emplace_back(next).multipliers;
            std::fill_n(multipliers.begin(), limits, 0.0F);
            multipliers[k] = 1;
        }
        arguments.push_back(std::move(next));
    }
    return arguments;
}

std::vector<const Argument*> first_of_each_case(const std::vector<Argument>& arguments) {
    std::vector<const Argument*> firsts;
    for (const Argument& argument : arguments) {
        if (firsts.empty() || firsts.back()->against != argument.against) firsts.push_back(&argument);
    }
    return firsts;
}

}  // namespace tenon::verify
