// S-expressions.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace tenon::vnnlib {

/// A word, or a list in parentheses. It refers to the text that it was read from.
struct Expression {
    std::size_t line = 0;
    std::string_view word;
    std::vector<Expression> items;

    bool is_list() const { return word.empty(); }
    /// The first word of a list.
    std::string_view head() const { return items.empty() ? std::string_view{} : items[0].word; }

    [[noreturn]] void refuse(const std::string& why) const;
};

/// Gives `take` each expression of a file in turn. Square brackets, with what is inside them, belong to a word.
void parse(std::string_view text, const std::function<void(const Expression&)>& take);

}  // namespace tenon::vnnlib
