// Numbers as people write them, with a decimal point or a decimal comma.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace tenon::files {

/// A finite number with this decimal mark. Its thousands may be grouped by the other mark, spaces or apostrophes.
std::optional<double> parse_number(std::string_view cell, char decimal);

/// The numbers of one file, read with both decimal marks until a cell rules one out.
class Numbers {
public:
    /// `decimal` is 0 if it is not known. It makes room for the `expected` count.
    Numbers(char decimal, char separator, std::size_t expected = 0);

    /// `place()` names the cell for a message. Fails if it is not a number, or has another mark than those before it.
    void add(std::string_view cell, const std::function<std::string()>& place);

    /// Fails if both marks fit every cell, and give different numbers.
    std::vector<double> finish() &&;

private:
    struct Reading {
        char decimal;
        std::vector<double> values{};
        std::string ruled_out{};  ///< Why, or empty.
    };

    std::array<Reading, 2> readings_{{{'.'}, {','}}};
    char separator_;
    std::string ambiguity_;
};

}  // namespace tenon::files
