// Reading a pattern such as "b (h p=2) w -> b h w", and fitting it to the operands' shapes.
#pragma once

#include "tenon/shape/fault.hpp"

namespace tenon {

inline constexpr Cause pattern_is_malformed{"the pattern cannot be read at column {}"};
inline constexpr Cause operand_counts_differ{"the pattern has {} terms for {} operands"};
inline constexpr Cause term_rank_differs{"a term has {} axes, but its operand has {} (operand {})"};
inline constexpr Cause pattern_has_too_many_axes{"a term has at most {} axes, and a pattern at most {}"};
inline constexpr Cause lengths_conflict{"it has the lengths {} and {}"};
inline constexpr Cause length_is_unknown{"its length is not known; write it as name=length"};
inline constexpr Cause length_does_not_divide{"its group has length {}, which does not split by {}"};
inline constexpr Cause not_in_any_operand{"no operand has it"};
inline constexpr Cause named_twice{"a term names it twice"};
inline constexpr Cause not_in_result{"the result lacks it"};

namespace pattern {

/// Whether `axis` is in the list.
constexpr bool has(const Dims& axes, std::size_t axis) {
    return std::find(axes.begin(), axes.end(), axis) != axes.end();
}

/// One operand or the result. Axes are numbered throughout the pattern.
struct Term {
    Dims axes;
    Dims lengths;  ///< Of those axes in this term: 1 where it broadcasts.
    Dims groups;   ///< For each axis of the tensor, how many of `axes` it holds.
};

/// A pattern with the shapes of its operands. `result` is the shape of the result, or the first fault.
template <std::size_t Count>
class Fitted {
public:
    Inferred result = Dims{};
    Term inputs[Count];
    Term output;

    constexpr Fitted(std::string_view text, const Dims (&shapes)[Count]) : text_{text} {
        const std::size_t arrow = std::min(text.find("->"), text.size());
        const auto terms = static_cast<std::size_t>(std::count(text.begin(), text.begin() + arrow, ',')) + 1;
        if (terms != Count) refuse({operand_counts_differ, {terms, Count}});
        for (std::size_t i = 0, first = 0; i < Count && result.ok; ++i) {
            const std::size_t last = std::min(text.find(',', first), arrow);
            inputs[i] = read_input(first, last, shapes[i].rank);
            if (inputs[i].groups.rank != shapes[i].rank)
                refuse({term_rank_differs, {inputs[i].groups.rank, shapes[i].rank, i}});
            first = last + 1;
        }
        if (result.ok) output = arrow == text.size() ? implied_output() : read_output(arrow + 2);
        for (std::size_t i = 0; i < Count && result.ok; ++i) measure_input(inputs[i], shapes[i]);
        if (result.ok) measure_output();
    }

    constexpr std::string_view name(std::size_t axis) const { return axes_[axis].name; }

private:
    static constexpr std::size_t most_axes = 32;
    static constexpr std::size_t unknown = std::string_view::npos;
    static constexpr std::string_view ellipsis = "...";

    struct Axis {
        std::string_view name;
        std::size_t tag = 0;  ///< Tells apart the axes of "...", counted from the last, and those that are numbers.
        std::size_t stated = unknown;
        std::size_t length = unknown;
    };

    static constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
    static constexpr bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }

    constexpr void refuse(const Inferred& fault) {
        if (result.ok) result = fault;
    }

    constexpr std::size_t find(std::string_view name, std::size_t tag = 0) const {
        std::size_t axis = 0;
        while (axis < count_ && (axes_[axis].name != name || axes_[axis].tag != tag)) ++axis;
        return axis;
    }

    /// The text in [first, last), if it has neither inner spaces nor groups.
    constexpr std::string_view unbroken(std::size_t first, std::size_t last) const {
        while (first < last && text_[first] == ' ') ++first;
        while (first < last && text_[last - 1] == ' ') --last;
        const std::string_view word = text_.substr(first, last - first);
        return word.find_first_of(" (") == unknown ? word : std::string_view{};
    }

    /// A term without spaces is one word for a vector, and letters otherwise.
    constexpr Term read_input(std::size_t first, std::size_t last, std::size_t rank) {
        const std::string_view word = unbroken(first, last);
        const bool letters = !word.empty() && (rank != 1 || word.find(ellipsis) != unknown);
        if (text_.substr(first, last - first).find(ellipsis) == unknown) return read(first, last, letters, 0);
        const std::size_t hidden = rank - std::min(rank, read(first, last, letters, 0).groups.rank);
        hidden_ = std::max(hidden_, hidden);
        return read(first, last, letters, hidden);
    }

    /// A result without spaces is letters, if that names the operands' axes and the whole word does not.
    constexpr Term read_output(std::size_t first) {
        const std::string_view word = unbroken(first, text_.size());
        const bool letters =
            !word.empty() && find(word) == count_ && (word[0] == '.' || find(word.substr(0, 1)) < count_);
        return read(first, text_.size(), letters, hidden_);
    }

    /// Without an arrow: the axes of "...", then those that are named once, in alphabetical order.
    constexpr Term implied_output() {
        Term term;
        for (std::size_t tag = hidden_; tag-- > 0;) append(term, ellipsis, tag, false);
        for (std::size_t axis = 0; axis < count_; ++axis) {
            std::ptrdiff_t uses = 0;
            for (const Term& input : inputs) uses += std::count(input.axes.begin(), input.axes.end(), axis);
            if (uses == 1 && is_letter(name(axis)[0])) append(term, name(axis), 0, false);
        }
        std::sort(term.axes.lengths + std::min(hidden_, term.axes.rank), term.axes.lengths + term.axes.rank,
                  [&](std::size_t a, std::size_t b) { return name(a) < name(b); });
        return term;
    }

    /// The term in [first, last), in which "..." stands for `hidden` axes.
    constexpr Term read(std::size_t first, std::size_t last, bool letters, std::size_t hidden) {
        Term term;
        bool grouping = false;
        for (std::size_t at = first; at < last && result.ok;) {
            const std::size_t start = at++;
            const char c = text_[start];
            if (c == (grouping ? ')' : '(')) {
                grouping = !grouping;
                if (grouping && has_room(term)) term.groups.push_back(0);
            } else if (text_.substr(start, ellipsis.size()) == ellipsis) {
                at = start + ellipsis.size();
                for (std::size_t tag = hidden; tag-- > 0;) append(term, ellipsis, tag, grouping);
            } else if (is_digit(c)) {
                const std::size_t length = read_number(at = start, last);
                state(append(term, text_.substr(start, at - start), start, grouping), length);
            } else if (is_letter(c)) {
                while (!letters && at < last && (is_letter(text_[at]) || is_digit(text_[at]))) ++at;
                const std::size_t axis = append(term, text_.substr(start, at - start), 0, grouping);
                if (at < last && text_[at] == '=') state(axis, read_number(++at, last));
            } else if (c != ' ') {
                refuse({pattern_is_malformed, {start}});
            }
        }
        if (grouping) refuse({pattern_is_malformed, {last}});
        return term;
    }

    constexpr std::size_t read_number(std::size_t& at, std::size_t last) {
        if (at == last || !is_digit(text_[at])) refuse({pattern_is_malformed, {at}});
        std::size_t number = 0;
        for (; at < last && is_digit(text_[at]); ++at) number = 10 * number + static_cast<std::size_t>(text_[at] - '0');
        return number;
    }

    constexpr bool has_room(const Term& term) {
        if (std::max(term.axes.rank, term.groups.rank) == Dims::capacity || count_ == most_axes)
            refuse({pattern_has_too_many_axes, {max_rank, most_axes}});
        return result.ok;
    }

    constexpr std::size_t append(Term& term, std::string_view name, std::size_t tag, bool grouping) {
        if (!has_room(term)) return 0;
        const std::size_t axis = find(name, tag);
        if (axis == count_) axes_[count_++] = {name, tag};
        term.axes.push_back(axis);
        if (!grouping) term.groups.push_back(0);
        ++term.groups[term.groups.rank - 1];
        return axis;
    }

    constexpr void state(std::size_t axis, std::size_t length) {
        std::size_t& stated = axes_[axis].stated;
        if (stated != unknown && stated != length) refuse({lengths_conflict, {stated, length}, name(axis)});
        stated = length;
    }

    /// In each group, at most one length is not stated, and is what the others leave.
    constexpr void measure_input(Term& term, const Dims& shape) {
        if (term.axes.rank > max_rank) refuse({pattern_has_too_many_axes, {max_rank, most_axes}});
        for (std::size_t group = 0, first = 0; group < shape.rank; first += term.groups[group++]) {
            const Dims members = term.axes.sub(first, first + term.groups[group]);
            std::size_t product = 1;
            std::string_view open;
            for (const std::size_t axis : members) {
                if (axes_[axis].stated != unknown) {
                    product *= axes_[axis].stated;
                } else if (!std::exchange(open, name(axis)).empty()) {
                    return refuse({length_is_unknown, {}, open});
                }
            }
            if (open.empty() && product != shape[group])
                return refuse({lengths_conflict, {product, shape[group]}, members.rank == 0 ? "()" : name(members[0])});
            if (!open.empty() && (product == 0 || shape[group] % product != 0))
                return refuse({length_does_not_divide, {shape[group], product}, open});
            for (const std::size_t axis : members) {
                term.lengths.push_back(axes_[axis].stated == unknown ? shape[group] / product : axes_[axis].stated);
                meet(axes_[axis], term.lengths.back());
            }
        }
    }

    /// A length of 1 gives way to any other.
    constexpr void meet(Axis& axis, std::size_t length) {
        if (axis.length == unknown || axis.length == 1) axis.length = length;
        if (length != 1 && length != axis.length) refuse({lengths_conflict, {axis.length, length}, axis.name});
    }

    constexpr void measure_output() {
        if (output.groups.rank > max_rank) refuse({pattern_has_too_many_axes, {max_rank, most_axes}});
        for (const std::size_t axis : output.axes) {
            const bool is_new = axes_[axis].length == unknown;
            if (is_new && axes_[axis].stated != 1) refuse({not_in_any_operand, {}, name(axis)});
            if (has(output.axes.sub(0, output.lengths.rank), axis)) refuse({named_twice, {}, name(axis)});
            output.lengths.push_back(is_new ? 1 : axes_[axis].length);
        }
        for (std::size_t group = 0, first = 0; group < output.groups.rank && result.ok; first += output.groups[group++])
            result.dims.push_back(output.lengths.size(first, first + output.groups[group]));
    }

    std::string_view text_;
    Axis axes_[most_axes];
    std::size_t count_ = 0;
    std::size_t hidden_ = 0;  ///< The most axes that "..." stands for.
};

}  // namespace pattern
}  // namespace tenon
