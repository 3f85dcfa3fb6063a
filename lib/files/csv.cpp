// Finding a table's separator, header and columns.
#include "tenon/files/csv.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <locale>
#include <map>
#include <numeric>
#include <span>
#include <utility>

#include "files/csv_numbers.hpp"
#include "files/csv_rows.hpp"
#include "tenon/files/text.hpp"
#include "tenon/scalar/environment.hpp"

namespace tenon::files {
namespace {

/// The first row of a table, under one separator.
struct Top {
    char separator = 0;
    std::size_t line = 0;
    std::vector<std::string> cells;
    std::size_t width = 0;
    std::size_t shortfall = std::numeric_limits<std::size_t>::max();  ///< 0 if it is the row that was sought.
};

/// The first row with the least shortfall. Of two separators that do equally well, it takes that which splits the row
/// into more cells, and then the one that is not a comma.
Top find_top(const Path& path, std::string_view text, const CsvFormat& format,
             const std::function<std::size_t(const Rows&)>& shortfall) {
    if (text.starts_with("PK\3\4")) fail(path.text + ": it is a workbook or a zip archive; save the sheet as CSV");
    Top best;
    std::string fault;
    bool tried_none = false;  // all separators that the text lacks give the same rows
    for (const char separator : format.separator != 0 ? std::string{format.separator} : ";\t|,") {
        if (text.find(separator) == std::string_view::npos && std::exchange(tried_none, true)) continue;
        Rows rows{text, separator};
        for (std::size_t seen = 0; seen < (format.header ? csv_preamble_limit : 1) && rows.next(); ++seen) {
            const std::size_t lacking = shortfall(rows);
            if (lacking < best.shortfall || (lacking == best.shortfall && rows.width() > best.width))
                best = {separator, rows.line(), rows.cells(), rows.width(), lacking};
            if (lacking == 0) break;
        }
        if (!rows.fault().empty()) fault = fmt::format("{}, line {}: {}", path.text, rows.line(), rows.fault());
    }
    if (best.line == 0) fail(fault.empty() ? path.text + ": the file is empty" : fault);
    return best;
}

/// In upper case, in any script. Bytes that are not UTF-8 stay as they are.
std::wstring folded(std::string_view name) {
    static const std::locale unicode{"C.UTF-8"};
    std::wstring wide(name.size(), 0);
    std::mbstate_t state{};
    const char* unread = name.data();
    wchar_t* end = wide.data();
    std::use_facet<std::codecvt<wchar_t, char, std::mbstate_t>>(unicode).in(
        state, name.begin(), name.end(), unread, wide.data(), wide.data() + wide.size(), end);
    std::use_facet<std::ctype<wchar_t>>(unicode).toupper(wide.data(), end);
    wide.resize(static_cast<std::size_t>(end - wide.data()));
    boost::replace_all(wide, L"\u00df", L"SS");
    return wide.append(unread, name.end());
}

/// For each name, the cells that hold it exactly, or failing that in another letter case.
std::vector<std::vector<std::size_t>> matches(const std::vector<std::string>& names,
                                              const std::vector<std::string>& cells) {
    std::map<std::wstring, std::vector<std::size_t>> places;
    for (std::size_t i = 0; i < cells.size(); ++i) places[folded(cells[i])].push_back(i);
    std::vector<std::vector<std::size_t>> found;
    for (const std::string& name : names) {
        std::vector<std::size_t>& own = found.emplace_back(places[folded(name)]);
        const auto differs = [&](std::size_t i) { return cells[i] != name; };
        if (!std::ranges::all_of(own, differs)) std::erase_if(own, differs);
    }
    return found;
}

/// Whether a last row with these cells is labelled as a total, and holds the sum of one of its columns.
bool is_total(const std::vector<std::string>& cells, std::span<const double> numbers, std::size_t width) {
    const auto is_label = [](const std::string& cell) {
        const std::wstring word = folded(cell);
        return word.find(L"TOTAL") != std::wstring::npos || word.starts_with(L"SUM") || word.starts_with(L"GESAMT");
    };
    if (numbers.size() < 3 * width || std::ranges::none_of(cells, is_label)) return false;
    for (std::size_t column = 0, last = numbers.size() - width; column < width; ++column) {
        double sum = 0;
        for (std::size_t i = column; i < last; i += width) sum += numbers[i];
        if (std::abs(numbers[last + column] - sum) < 1e-3 * std::abs(sum)) return true;
    }
    return false;
}

Array read_columns(const Path& path, std::string_view text, const Top& top, const std::vector<std::size_t>& columns,
                   const CsvFormat& format) {
    const StandardArithmetic standard;
    const auto lines = static_cast<std::size_t>(std::ranges::count(text, '\n'));
    Numbers numbers{format.decimal, top.separator, std::min(lines * columns.size(), text.size() / 2)};
    Rows rows{text, top.separator};
    std::size_t count = 0;
    std::size_t column = 0;
    std::vector<std::string> last_cells;
    std::size_t last_line = 0;
    const auto line = [&] { return fmt::format("{}, line {}", path.text, rows.line()); };
    const std::function place = [&] {
        return format.header ? fmt::format("{}, column '{}'", line(), top.cells[column])
                             : fmt::format("{}, column {}", line(), column + 1);
    };
    while (rows.next()) {
        if (format.header && rows.line() <= top.line) continue;
        if (rows.cells().size() > top.cells.size() && rows.width() > top.width) {
            fail(fmt::format("{}: it has {} cells, but line {} has {}; a cell that holds '{}' must be quoted", line(),
                             rows.width(), top.line, top.width, top.separator));
        }
        for (const std::size_t chosen : columns) {
            column = chosen;
            numbers.add(column < rows.width() ? rows.cells()[column] : std::string_view{}, place);
        }
        ++count;
        rows.swap_cells(last_cells);
        last_line = rows.line();
    }
    if (!rows.fault().empty()) fail(line() + ": " + rows.fault());
    if (count == 0) fail(fmt::format("{}: there are no rows below the header on line {}", path.text, top.line));
    const auto values = std::make_shared<const std::vector<double>>(std::move(numbers).finish());
    if (is_total(last_cells, *values, columns.size()))
        fail(fmt::format("{}, line {}: it is a row of totals, and not a sample; remove it", path.text, last_line));
    return {{dtype_of<double>, {count, columns.size()}}, {values, values->data()}};
}

std::string listed(const Top& top) {
    return fmt::format("line {} has: {:.200}", top.line,
                       fmt::to_string(fmt::join(std::span{top.cells}.first(top.width), " | ")));
}

}  // namespace

Array read_csv(const Path& path, const std::vector<std::string>& columns, const CsvFormat& format) {
    if (!format.header) fail(path.text + ": columns are chosen by name, so the format needs a header");
    const std::string text = read_text(path, format.encoding, csv_size_limit);
    const Top top = find_top(path, text, format, [&](const Rows& rows) {
        return static_cast<std::size_t>(std::ranges::count(matches(columns, rows.cells()), std::vector<std::size_t>{}));
    });
    std::vector<std::size_t> places;
    for (const std::vector<std::size_t>& found : matches(columns, top.cells)) {
        const std::string& name = columns[places.size()];
        if (found.empty()) {
            const bool ascii = std::ranges::all_of(name, [](unsigned char c) { return c < 0x80; });
            fail(fmt::format("{}: there is no column '{}'{}; {}", path.text, name,
                             ascii ? "" : " (if the file is not UTF-8, set the format's `encoding`)", listed(top)));
        }
        if (found.size() > 1) {
            fail(fmt::format("{}, line {}: columns {} and {} are both named '{}'", path.text, top.line, found[0] + 1,
                             found[1] + 1, name));
        }
        places.push_back(found[0]);
    }
    return read_columns(path, text, top, places, format);
}

Array read_csv(const Path& path, std::size_t width, const CsvFormat& format) {
    const std::string text = read_text(path, format.encoding, csv_size_limit);
    const auto is_number = [](const std::string& cell) { return parse_number(cell, '.') || parse_number(cell, ','); };
    const Top top = find_top(path, text, format, [&](const Rows& rows) {
        return std::max(rows.width(), width) - std::min(rows.width(), width);
    });
    if (top.shortfall != 0) fail(fmt::format("{}: {} columns are expected, but {}", path.text, width, listed(top)));
    if (format.header && std::ranges::any_of(top.cells, is_number)) {
        fail(
            fmt::format("{}, line {}: it holds a number where a header is expected; name the columns, or set the "
                        "format's `header` to false",
                        path.text, top.line));
    }
    std::vector<std::size_t> places(width);
    std::iota(places.begin(), places.end(), std::size_t{0});
    return read_columns(path, text, top, places, format);
}

}  // namespace tenon::files
