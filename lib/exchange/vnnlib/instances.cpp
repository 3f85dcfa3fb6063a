// Lists of networks with their properties.
#include <fmt/core.h>

#include <boost/algorithm/string/predicate.hpp>
#include <filesystem>

#include "files/csv_numbers.hpp"
#include "files/csv_rows.hpp"
#include "tenon/exchange/vnnlib.hpp"
#include "tenon/files/text.hpp"

namespace tenon::vnnlib {
namespace {

constexpr std::size_t file_limit = std::size_t{16} << 20;

/// Whether a row is an instance, and not a title or a header.
bool names_files(const files::Rows& rows, const std::filesystem::path& folder) {
    std::error_code absent;
    return rows.width() >= 2 &&
           (boost::icontains(rows.cells()[0], ".onnx") || boost::icontains(rows.cells()[1], ".vnnlib") ||
            std::filesystem::is_regular_file(folder / rows.cells()[0], absent));
}

}  // namespace

std::vector<Instance> read_instances(const Path& path) {
    const std::string text = files::read_text(path, {}, file_limit);
    const std::filesystem::path folder = std::filesystem::path{path.text}.parent_path();
    // A comma comes last, since it may be a decimal one.
    for (const char separator : {';', '\t', '|', ','}) {
        std::vector<Instance> instances;
        files::Rows rows{text, separator};
        const auto refuse = [&](const std::string& why) {
            fail(fmt::format("{}, line {}: {}", path.text, rows.line(), why));
        };
        while (rows.next()) {
            if (instances.empty() && !names_files(rows, folder)) continue;
            const std::vector<std::string>& cells = rows.cells();
            if (rows.width() < 2 || cells[0].empty() || cells[1].empty())
                refuse("a row needs a network and a property");
            Instance& instance = instances.emplace_back(Instance{cells[0], cells[1], {}});
            if (rows.width() < 3 || cells[2].empty()) continue;
            instance.timeout = files::parse_number(cells[2], cells[2].find(',') == std::string::npos ? '.' : ',');
            if (!(instance.timeout >= 0.0)) refuse(fmt::format("'{:.40}' is not a number of seconds", cells[2]));
        }
        if (instances.empty()) continue;
        if (!rows.fault().empty()) refuse(rows.fault());
        return instances;
    }
    fail(path.text + ": no row names a network and a property; to verify one network, give its property too");
}

}  // namespace tenon::vnnlib
