// A file name, without the cost of <filesystem> in every user's build.
#pragma once

#include <concepts>
#include <string>

namespace tenon {

/// From a string or a `std::filesystem::path`.
struct Path {
    std::string text;

    template <class Name>
        requires std::constructible_from<std::string, const Name&>
    Path(const Name& name) : text{name} {}
};

}  // namespace tenon
