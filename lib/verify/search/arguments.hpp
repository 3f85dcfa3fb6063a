// The arguments that a search tries for a domain.
#pragma once

#include "verify/search/frontier.hpp"

namespace tenon::verify {

/// For each open case, one that starts from the task's hint; and with `each_limit`, one for each of its limits alone.
std::vector<Argument> arguments_for(const Goal& goal, const Task& task, bool each_limit);

/// What a subtree may start from.
inline Argument hint_of(const Argument& argument) {
    return {nullptr, argument.against, argument.multipliers, argument.shifts};
}

/// Of arguments that are in order of their cases, the first for each.
std::vector<const Argument*> first_of_each_case(const std::vector<Argument>& arguments);

}  // namespace tenon::verify
