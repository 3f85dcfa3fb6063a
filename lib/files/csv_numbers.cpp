// Telling a decimal mark from a mark between thousands.
#include "files/csv_numbers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>

#include "tenon/shape/error.hpp"

namespace tenon::files {
namespace {

bool skip(std::string_view& text, std::initializer_list<std::string_view> prefixes) {
    for (const std::string_view prefix : prefixes) {
        if (text.empty() || text[0] != prefix[0] || !text.starts_with(prefix)) continue;
        text.remove_prefix(prefix.size());
        return true;
    }
    return false;
}

/// Moves the leading digits of `text` to `plain`, and returns their number.
std::size_t take_digits(std::string_view& text, std::string& plain) {
    const auto count =
        static_cast<std::size_t>(std::ranges::find_if(text, [](char c) { return c < '0' || c > '9'; }) - text.begin());
    plain += text.substr(0, count);
    text.remove_prefix(count);
    return count;
}

}  // namespace

std::optional<double> parse_number(std::string_view cell, char decimal) {
    const bool negative = skip(cell, {"-", "\u2212"});
    if (!negative) skip(cell, {"+"});
    std::string plain;
    std::size_t group = take_digits(cell, plain);
    if (group >= 1 && group <= 3 && plain[0] != '0') {
        // Groups have three digits. In India those before the last have two.
        bool grouped = false;
        while (skip(cell, {decimal == '.' ? "," : ".", " ", "\u00a0", "\u202f", "'", "\u2019"})) {
            grouped = true;
            group = take_digits(cell, plain);
            if (group != 2 && group != 3) return std::nullopt;
        }
        if (grouped && group != 3) return std::nullopt;
    }
    if (skip(cell, {{&decimal, 1}})) {
        plain += '.';
        take_digits(cell, plain);
    }
    if (cell.starts_with('e') || cell.starts_with('E')) plain += std::exchange(cell, {});

    double value = 0;
    const auto [end, error] = std::from_chars(plain.data(), plain.data() + plain.size(), value);
    if (!cell.empty() || error != std::errc{} || end != plain.data() + plain.size()) return std::nullopt;
    return negative ? -value : value;
}

Numbers::Numbers(char decimal, char separator, std::size_t expected) : separator_{separator} {
    readings_[0].values.reserve(expected);
    if (decimal == 0) return;
    if (decimal != '.' && decimal != ',') fail(fmt::format("the decimal mark is '.' or ',', not '{}'", decimal));
    readings_[decimal == '.' ? 1 : 0].ruled_out = "the format's `decimal`";
}

void Numbers::add(std::string_view cell, const std::function<std::string()>& place) {
    if (double plain = 0; !readings_[1].ruled_out.empty()) {
        const auto [end, error] = std::from_chars(cell.begin(), cell.end(), plain);
        if (error == std::errc{} && end == cell.end() && std::isfinite(plain))
            return readings_[0].values.push_back(plain);
    }
    if (cell.empty()) fail(place() + ": the cell is empty");
    const auto quoted = [&] { return fmt::format("{}: '{:.40}'", place(), cell); };
    const std::optional<double> pointed = parse_number(cell, '.');
    const bool settled = pointed && !readings_[1].ruled_out.empty();
    const std::array values{pointed, settled ? std::nullopt : parse_number(cell, ',')};
    if (!values[0] && !values[1]) fail(quoted() + " is not a finite number");
    for (std::size_t i = 0; i < 2; ++i) {
        Reading& reading = readings_[i];
        const Reading& other = readings_[1 - i];
        if (!reading.ruled_out.empty()) continue;
        if (values[i]) {
            reading.values.push_back(*values[i]);
        } else if (other.ruled_out.empty()) {
            reading = {reading.decimal, {}, quoted()};
        } else {
            fail(fmt::format("{} needs the decimal mark '{}', but it is '{}' by {}", quoted(), other.decimal,
                             reading.decimal, other.ruled_out));
        }
    }
    // Between commas, a point is taken as decimal unless a cell shows otherwise.
    if (ambiguity_.empty() && values[0] && values[1] && *values[0] != *values[1] &&
        (separator_ != ',' || cell.find(',') != std::string::npos)) {
        ambiguity_ = fmt::format("{} may be {} or {}; set the format's `decimal` to '.' or ','", quoted(), *values[0],
                                 *values[1]);
    }
}

std::vector<double> Numbers::finish() && {
    if (!readings_[0].ruled_out.empty()) return std::move(readings_[1].values);
    if (readings_[1].ruled_out.empty() && !ambiguity_.empty()) fail(ambiguity_);
    return std::move(readings_[0].values);
}

}  // namespace tenon::files
