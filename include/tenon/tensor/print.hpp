// Tensors as text.
#pragma once

#include <charconv>
#include <iosfwd>
#include <string_view>

#include "tenon/tensor/tensor.hpp"

namespace tenon {
namespace detail {

template <class Stream, Element T>
void print_nested(Stream& out, const T* elements, const Dims& dims) {
    if (dims.rank > 0) {
        out << '[';
        for (std::size_t i = 0; i < dims[0]; ++i) {
            if (i > 0) out << ", ";
            print_nested(out, elements + i * dims.size(1), dims.sub(1));
        }
        out << ']';
    } else if constexpr (Native<T>) {
        char digits[320];
        out << std::string_view{digits,
                                std::to_chars(digits, std::end(digits), *elements, std::chars_format::fixed, 6).ptr};
    } else if constexpr (std::same_as<T, bool>) {
        out << (*elements ? "true" : "false");
    } else if constexpr (std::integral<T>) {
        out << std::to_string(*elements);
    } else {
        out << *elements;
    }
}

}  // namespace detail

/// Nested brackets, with six decimals for floating-point elements, in any locale.
template <class Traits, class T, std::size_t... Lengths>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out,
                                             const Tensor<T, Lengths...>& tensor) {
    detail::print_nested(out, tensor.data(), Shape<Lengths...>::dims);
    return out;
}

}  // namespace tenon
