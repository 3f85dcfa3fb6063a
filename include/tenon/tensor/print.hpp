// Tensors as text.
#pragma once

#include <charconv>
#include <sstream>

#include "tenon/tensor/view.hpp"

namespace tenon {
namespace detail {

inline constexpr std::size_t line_width = 120;

template <Element T>
std::string element_text(const T& element) {
    if constexpr (Native<T>) {
        char digits[320];
        return {digits, std::to_chars(digits, std::end(digits), element, std::chars_format::fixed, 6).ptr};
    } else if constexpr (std::same_as<T, bool>) {
        return element ? "true" : "false";
    } else if constexpr (std::integral<T>) {
        return std::to_string(element);
    } else {
        std::ostringstream out;
        out.imbue(std::locale::classic());
        out << element;
        return out.str();
    }
}

/// The text of a block inside `depth` brackets. If it is too long for a line, a vector fills lines, and a higher rank
/// gives each entry its own.
template <Element T>
std::string block_text(const T* elements, const Dims& dims, std::size_t depth) {
    if (dims.rank == 0) return element_text(*elements);
    const std::string next_line = ",\n" + std::string(depth + 1, ' ');
    std::string flat;
    std::string broken;
    for (std::size_t i = 0, column = depth + 1; i < dims[0]; ++i) {
        const std::string entry = block_text(elements + i * dims.size(1), dims.sub(1), depth + 1);
        if (i > 0) {
            const bool stays = dims.rank == 1 && column + entry.size() + depth + 3 <= line_width;
            flat += ", ";
            broken += stays ? ", " : next_line;
            column = stays ? column + 2 : depth + 1;
        }
        flat += entry;
        broken += entry;
        column += entry.size();
    }
    return '[' + (flat.size() + 2 * (depth + 1) <= line_width ? flat : broken) + ']';
}

}  // namespace detail

/// Nested brackets, with six decimals for floating-point elements, in any locale. Lines break at 120 columns.
template <class X>
    requires AnyTensor<X> || AnyView<X>
std::ostream& operator<<(std::ostream& out, const X& tensor) {
    return out << detail::block_text(tensor.begin(), X::shape::dims, 0);
}

}  // namespace tenon
