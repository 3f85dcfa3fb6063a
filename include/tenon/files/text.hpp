// Text files.
#pragma once

#include "tenon/files/bytes.hpp"

namespace tenon::files {

/// The contents as UTF-8, without a byte-order mark. `encoding` is as iconv names it. Without one the file is UTF-16 if
/// its mark says so, and otherwise its bytes pass as they are.
std::string read_text(const Path& path, const std::string& encoding = {}, std::size_t limit = size_limit);

}  // namespace tenon::files
