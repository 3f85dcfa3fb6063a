// Splitting text into rows of cells.
#pragma once

#include <csv.h>

#include <string>
#include <string_view>
#include <vector>

namespace tenon::files {

/// One row at a time, without those whose cells are all empty. Cells have no spaces around them.
class Rows {
public:
    Rows(std::string_view text, char separator);
    ~Rows();
    Rows(const Rows&) = delete;
    Rows& operator=(const Rows&) = delete;

    /// False at the end, or where the text breaks the format, which `fault` then describes.
    bool next();

    const std::vector<std::string>& cells() const { return cells_; }
    void swap_cells(std::vector<std::string>& others) { cells_.swap(others); }
    /// The number of cells up to the last that is not empty.
    std::size_t width() const { return width_; }
    /// Where the row begins, from 1.
    std::size_t line() const { return line_; }
    const std::string& fault() const { return fault_; }

private:
    static void end_cell(void* text, std::size_t size, void* self);
    static void end_row(int terminator, void* self);

    csv_parser parser_{};
    std::string_view rest_;
    const char* feed_ = nullptr;  ///< The next line feed, or else the last byte.
    std::size_t lines_read_ = 0;
    std::size_t line_ = 0;
    bool ended_ = false;
    std::vector<std::string> cells_;
    std::size_t width_ = 0;
    std::string fault_;
};

}  // namespace tenon::files
