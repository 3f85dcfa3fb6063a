// Parsing JSON from a file that anyone may have written.
#pragma once

#include <nlohmann/json.hpp>

namespace tenon::files {

inline constexpr std::size_t json_depth_limit = 8;
inline constexpr std::size_t json_value_limit = std::size_t{1} << 23;

/// Fails, before it builds anything, if the text nests deeper or holds more values than the limits.
nlohmann::json parse_json(std::string_view text);

}  // namespace tenon::files
