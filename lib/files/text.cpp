// Decoding text, through iconv.
#include "tenon/files/text.hpp"

#include <fmt/core.h>
#include <iconv.h>

#include <cstdint>

#include "tenon/shape/error.hpp"

namespace tenon::files {
namespace {

std::string to_utf8(const Path& path, std::string bytes, const std::string& encoding) {
    std::string text(3 * bytes.size(), '\0');
    iconv_t converter = iconv_open("UTF-8", encoding.c_str());
    if (reinterpret_cast<std::intptr_t>(converter) == -1)
        fail(fmt::format("cannot read {}: '{}' is not an encoding that iconv knows", path.text, encoding));
    char* in = bytes.data();
    char* out = text.data();
    std::size_t unread = bytes.size();
    std::size_t room = text.size();
    iconv(converter, &in, &unread, &out, &room);
    iconv_close(converter);
    if (unread != 0) fail(fmt::format("{}: byte {} is not valid {}", path.text, bytes.size() - unread, encoding));
    text.resize(text.size() - room);
    return text;
}

}  // namespace

std::string read_text(const Path& path, const std::string& encoding, std::size_t limit) {
    std::string text = read_bytes(path, limit);
    if (!encoding.empty() || text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff"))
        text = to_utf8(path, std::move(text), encoding.empty() ? "UTF-16" : encoding);
    if (text.starts_with("\xef\xbb\xbf")) text.erase(0, 3);
    return text;
}

}  // namespace tenon::files
