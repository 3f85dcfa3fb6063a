// Tables of numbers, as spreadsheets save them.
#pragma once

#include <vector>

#include "tenon/files/path.hpp"
#include "tenon/tensor/array.hpp"

namespace tenon::files {

/// What is left unset is found from the file. Where the file could be read in two ways, the reader fails.
struct CsvFormat {
    char separator = 0;      ///< Unset, it is a comma, a semicolon, a tab or a bar.
    char decimal = 0;        ///< '.' or ','.
    bool header = true;      ///< Whether a row of names stands above the numbers. A title may stand above that.
    std::string encoding{};  ///< As iconv names it, such as "WINDOWS-1252". Unset, it is UTF-8, or UTF-16 by its mark.
};

/// The most bytes, the most cells in a row, and the most rows above the numbers.
inline constexpr std::size_t csv_size_limit = std::size_t{1} << 30;
inline constexpr std::size_t csv_width_limit = 100'000;
inline constexpr std::size_t csv_preamble_limit = 100;

/// The named columns, in any letter case, as float64 [rows, columns]. Other columns may hold anything.
/// Fails, naming the line and the value, if a cell is not a finite number.
Array read_csv(const Path& path, const std::vector<std::string>& columns, const CsvFormat& format = {});

/// The same for all columns of a table that has `width` of them.
Array read_csv(const Path& path, std::size_t width, const CsvFormat& format = {});

}  // namespace tenon::files
