// Reading S-expressions.
#include "exchange/vnnlib/syntax.hpp"

#include "tenon/shape/error.hpp"

namespace tenon::vnnlib {

void Expression::refuse(const std::string& why) const { fail("line " + std::to_string(line) + ": " + why); }

std::vector<Expression> parse(std::string_view text) {
    constexpr std::size_t depth_limit = 200;
    constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
    const auto ends_word = [](char c) {
        return static_cast<unsigned char>(c) <= ' ' || c == '(' || c == ')' || c == ';';
    };

    std::vector<Expression> open(1);
    std::size_t line = 1;
    for (std::size_t at = text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0; at < text.size();) {
        const char c = text[at];
        const Expression here{line, {}, {}};
        if (!ends_word(c)) {
            const std::size_t start = at;
            for (bool inside = false; at < text.size() && (!ends_word(text[at]) || (inside && text[at] == ' ')); ++at) {
                inside = text[at] == '[' || (inside && text[at] != ']');
            }
            open.back().items.push_back({line, text.substr(start, at - start), {}});
            continue;
        }
        at = c == ';' ? text.find_first_of("\r\n", at) : at + 1;
        if (c == '\0') here.refuse("the file is not UTF-8 text");
        if (c == '\n') ++line;
        if (c == '(') {
            if (open.size() > depth_limit)
                here.refuse("lists nest deeper than the limit of " + std::to_string(depth_limit));
            open.push_back(here);
            open.back().items.reserve(3);
        } else if (c == ')') {
            if (open.size() == 1) here.refuse("a ')' closes nothing");
            open[open.size() - 2].items.push_back(std::move(open.back()));
            open.pop_back();
        }
    }
    if (open.size() > 1) open[1].refuse("a '(' is never closed");
    return std::move(open[0].items);
}

}  // namespace tenon::vnnlib
