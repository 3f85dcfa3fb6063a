// Token streams, for models that predict the next token.
#pragma once

#include <span>

#include "tenon/data/dataset.hpp"
#include "tenon/files/path.hpp"

namespace tenon::data {

/// A token for each distinct character of a UTF-8 text, in the order of their code points.
class Alphabet {
public:
    explicit Alphabet(std::string_view text);

    std::size_t size() const { return characters_.size(); }

    /// Each fails, naming it, on a character or a token that is not in the alphabet.
    std::vector<int> encode(std::string_view text) const;
    std::string decode(std::span<const int> tokens) const;

private:
    std::vector<std::string> characters_;
};

/// The stream in an NPY file of one axis.
std::vector<int> read_tokens(const Path& path);

namespace detail {

std::vector<Array> token_windows(std::span<const int> tokens, std::size_t length, std::size_t stride);

}  // namespace detail

/// Windows of `Length` tokens that start `stride` apart. The target of each is the window one token later.
template <std::size_t Length>
    requires(Length > 0)
Dataset<Tensor<int, Length>, Tensor<int, Length>> from_tokens(std::span<const int> tokens,
                                                              std::size_t stride = Length) {
    return Dataset<Tensor<int, Length>, Tensor<int, Length>>{detail::token_windows(tokens, Length, stride)};
}

}  // namespace tenon::data
