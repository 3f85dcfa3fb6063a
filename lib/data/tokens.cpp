// Characters as tokens, and windows over a stream.
#include "tenon/data/tokens.hpp"

#include <fmt/core.h>

#include <set>

#include "data/fields.hpp"
#include "tenon/files/npy.hpp"

namespace tenon::data {
namespace {

/// Removes the first character: a byte, and the continuation bytes after it.
std::string_view take_character(std::string_view& text) {
    std::size_t size = 1;
    while (size < text.size() && (text[size] & 0xc0) == 0x80) ++size;
    return std::exchange(text, text.substr(size)).substr(0, size);
}

}  // namespace

Alphabet::Alphabet(std::string_view text) {
    std::set<std::string_view> seen;
    while (!text.empty()) seen.insert(take_character(text));
    characters_.assign(seen.begin(), seen.end());
}

std::vector<int> Alphabet::encode(std::string_view text) const {
    std::vector<int> tokens;
    while (!text.empty()) {
        const std::string_view character = take_character(text);
        const auto found = std::lower_bound(characters_.begin(), characters_.end(), character);
        if (found == characters_.end() || *found != character)
            fail(fmt::format("character {} of the text, '{}', is not in the alphabet", tokens.size(), character));
        tokens.push_back(static_cast<int>(found - characters_.begin()));
    }
    return tokens;
}

std::string Alphabet::decode(std::span<const int> tokens) const {
    std::string text;
    for (const int token : tokens) {
        const auto index = static_cast<std::size_t>(token);
        if (index >= size()) fail(fmt::format("token {} is out of range for an alphabet of {}", token, size()));
        text += characters_[index];
    }
    return text;
}

std::vector<int> read_tokens(const Path& path) {
    const Array tokens = as_field(path.text, files::read_npy(path), Tensor<int>::type);
    return {tokens.data<int>(), tokens.data<int>() + tokens.size()};
}

std::vector<Array> detail::token_windows(std::span<const int> tokens, std::size_t length, std::size_t stride) {
    if (stride == 0) fail("the stride between windows of tokens must be at least 1");
    if (tokens.size() <= length)
        fail(fmt::format("a window and its target take {} tokens, but the stream has {}", length + 1, tokens.size()));
    const std::size_t count = (tokens.size() - length - 1) / stride + 1;
    require_room("the token stream", count, {dtype_of<int>, {length}});
    const auto windows = [&](std::size_t first) {
        return Array::build<int>({count, length}, [&](int* out) {
            for (std::size_t i = 0; i < count; ++i) out = std::copy_n(&tokens[first + i * stride], length, out);
        });
    };
    return {windows(0), windows(1)};
}

}  // namespace tenon::data
