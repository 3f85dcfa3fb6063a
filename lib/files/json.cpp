// Measuring JSON before parsing it. The parser's own callback could, but takes quadratic time on long arrays.
#include "files/json.hpp"

#include <fmt/core.h>

#include <cfenv>

#include "tenon/shape/error.hpp"

namespace tenon::files {

nlohmann::json parse_json(std::string_view text) {
    std::size_t depth = 0;
    std::size_t values = 0;
    bool in_string = false;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char c = text[at];
        if (c == '"') in_string = !in_string;
        if (in_string) {
            if (c == '\\') ++at;
            continue;
        }
        const bool opens = c == '[' || c == '{';
        if (opens && ++depth > json_depth_limit) fail(fmt::format("it nests deeper than {} levels", json_depth_limit));
        if ((c == ']' || c == '}') && depth > 0) --depth;
        if ((opens || c == ',') && ++values > json_value_limit)
            fail(fmt::format("it holds more than the limit of {} values", json_value_limit));
    }
    // The parser calls strtod, which on x86-64 follows the x87's rounding mode. `StandardArithmetic` leaves that alone.
    std::fenv_t host;
    std::fegetenv(&host);
    const std::unique_ptr<std::fenv_t, int (*)(const std::fenv_t*)> restore{&host, std::fesetenv};
    std::fesetround(FE_TONEAREST);
    return nlohmann::json::parse(text);
}

}  // namespace tenon::files
