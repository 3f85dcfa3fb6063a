// Reading S-expressions.
#include "exchange/vnnlib/syntax.hpp"

#include "tenon/shape/error.hpp"

namespace tenon::vnnlib {

void Expression::refuse(const std::string& why) const { fail("line " + std::to_string(line) + ": " + why); }

void parse(std::string_view text, const std::function<void(const Expression&)>& take) {
    constexpr std::size_t depth_limit = 200;
    constexpr std::size_t item_limit = std::size_t{1} << 22;
    const auto ends_word = [](char c) {
        return static_cast<unsigned char>(c) <= ' ' || c == '(' || c == ')' || c == ';';
    };

    std::vector<Expression> open;
    std::size_t items = 0;
    const auto finish = [&](Expression expression) {
        if (open.empty()) {
            items = 0;
            return take(expression);
        }
        if (++items > item_limit)
            open[0].refuse("a command has more than the limit of " + std::to_string(item_limit) + " words and lists");
        if (open.back().items.empty()) open.back().items.reserve(3);
        open.back().items.push_back(std::move(expression));
    };
    std::size_t line = 1;
    for (std::size_t at = 0; at < text.size();) {
        const char c = text[at];
        const Expression here{line, {}, {}};
        if (!ends_word(c)) {
            const std::size_t start = at;
            for (bool inside = false; at < text.size() && (!ends_word(text[at]) || (inside && text[at] == ' ')); ++at) {
                inside = text[at] == '[' || (inside && text[at] != ']');
            }
            finish({line, text.substr(start, at - start), {}});
            continue;
        }
        at = c == ';' ? text.find_first_of("\r\n", at) : at + 1;
        if (c == '\0') here.refuse("the file is not UTF-8 text");
        if (c == '\n') ++line;
        if (c == '(') {
            if (open.size() == depth_limit)
                here.refuse("lists nest deeper than the limit of " + std::to_string(depth_limit));
            open.push_back(here);
        } else if (c == ')') {
            if (open.empty()) here.refuse("a ')' closes nothing");
            Expression closed = std::move(open.back());
            open.pop_back();
            finish(std::move(closed));
        }
    }
    if (!open.empty()) open[0].refuse("a '(' is never closed");
}

}  // namespace tenon::vnnlib
