// Reading and writing the table.
#include "cli/results.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <filesystem>

#include "files/csv_numbers.hpp"
#include "files/csv_rows.hpp"
#include "tenon/files/text.hpp"
#include "tenon/shape/error.hpp"

namespace tenon::cli {
namespace {

/// The name of the last column holds the format's version.
const std::vector<std::string> columns{"network", "property", "verdict", "seconds", "key_v1"};

std::string cell(const std::string& text) {
    return text.find_first_of(",\"\r\n") == std::string::npos ? text
                                                              : '"' + boost::replace_all_copy(text, "\"", "\"\"") + '"';
}

}  // namespace

std::string Result::line() const {
    return fmt::format("{},{},{},{:.3f}", cell(network), cell(property), verdict, seconds);
}

Results::Results(std::string file) : file_{std::move(file)} {
    if (file_.empty() || !std::filesystem::exists(file_)) return;
    const std::string text = files::read_text(file_, {}, std::size_t{64} << 20);
    files::Rows rows{text, ','};
    const auto require = [&](bool fits) {
        if (!fits)
            fail(fmt::format("{}, line {}: it is not a table that tenon verify wrote; give --result another name",
                             file_, rows.line()));
    };
    require(!rows.next() || rows.cells() == columns);
    while (rows.next()) {
        const std::vector<std::string>& cells = rows.cells();
        require(cells.size() == columns.size() && files::parse_number(cells[3], '.'));
        rows_.push_back({cells[0], cells[1], cells[2], *files::parse_number(cells[3], '.'), cells[4]});
    }
    require(rows.fault().empty());
}

const Result* Results::find(const std::string& key, double timeout) const {
    const auto found = std::ranges::find(rows_, key, &Result::key);
    if (found == rows_.end() || found->verdict == "error") return nullptr;
    return found->verdict == "timeout" && found->seconds + 0.001 < timeout ? nullptr : &*found;
}

void Results::add(const Result& result) {
    if (file_.empty()) return;
    std::erase_if(rows_, [&](const Result& row) { return row.key == result.key; });
    rows_.push_back(result);
    std::string text = fmt::format("{}\n", fmt::join(columns, ","));
    for (const Result& row : rows_) text += row.line() + ',' + row.key + '\n';
    files::write_bytes(file_, text);
}

}  // namespace tenon::cli
