// Feeding libcsv a line at a time, so that rows know their lines.
#include "files/csv_rows.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "tenon/files/csv.hpp"

namespace tenon::files {

Rows::Rows(std::string_view text, char separator) : rest_{text} {
    csv_init(&parser_, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL);
    csv_set_delim(&parser_, static_cast<unsigned char>(separator));
    csv_set_blk_size(&parser_, std::size_t{1} << 16);
}

Rows::~Rows() { csv_free(&parser_); }

void Rows::end_cell(void* text, std::size_t size, void* self) {
    Rows& rows = *static_cast<Rows*>(self);
    if (rows.cells_.size() > csv_width_limit) return;
    std::string_view cell{static_cast<const char*>(text), size};
    const auto is_blank = [](char c) { return c == ' ' || c == '\t'; };
    while (!cell.empty() && is_blank(cell.front())) cell.remove_prefix(1);
    while (!cell.empty() && is_blank(cell.back())) cell.remove_suffix(1);
    rows.cells_.emplace_back(cell);
    if (!cell.empty()) rows.width_ = rows.cells_.size();
}

void Rows::end_row(int /*terminator*/, void* self) { static_cast<Rows*>(self)->ended_ = true; }

bool Rows::next() {
    for (width_ = 0; width_ == 0 && !rest_.empty() && fault_.empty();) {
        cells_.clear();
        line_ = lines_read_ + 1;
        for (ended_ = false; !ended_ && !rest_.empty() && fault_.empty(); ++lines_read_) {
            if (feed_ == nullptr || feed_ < rest_.data())
                feed_ = rest_.data() + std::min(rest_.find('\n'), rest_.size() - 1);
            const std::string_view line = rest_.substr(0, static_cast<std::size_t>(feed_ - rest_.data()));
            const std::size_t size = std::min(line.find('\r'), line.size()) + 1;
            if (csv_parse(&parser_, rest_.data(), size, end_cell, end_row, this) != size)
                fault_ = "a quote is out of place; a cell that holds one is quoted, with that quote doubled";
            rest_.remove_prefix(size + (rest_.substr(size - 1).starts_with("\r\n") ? 1 : 0));
        }
        if (!ended_ && fault_.empty() && csv_fini(&parser_, end_cell, end_row, this) != 0)
            fault_ = "a quote is never closed";
        if (cells_.size() > csv_width_limit)
            fault_ = fmt::format("it has more than the limit of {} cells", csv_width_limit);
    }
    return width_ != 0 && fault_.empty();
}

}  // namespace tenon::files
