// What a shape rule returns: a shape, or a record that becomes a compile error or a message.
#pragma once

#include <string_view>

#include "tenon/shape/shape.hpp"

namespace tenon {

/// One way to break a shape rule. The compiler prints the constant's name; run time prints `text`, with the
/// fault's numbers in place of each "{}".
struct Cause {
    std::string_view text;
};

inline constexpr Cause ranks_differ{"the ranks differ: {} and {}"};
inline constexpr Cause lengths_differ{"the lengths differ: {} and {} on axis {}"};
inline constexpr Cause rank_too_low{"rank {} is too low: it takes at least {}"};
inline constexpr Cause rank_too_high{"rank {} is too high: it takes at most {}"};
inline constexpr Cause axis_out_of_range{"there is no axis {} at rank {}"};
inline constexpr Cause element_types_differ{"the element types differ"};

/// The result of a shape rule: `dims`, unless `cause` is set.
struct Inferred {
    const Cause* cause = nullptr;
    Dims dims;                ///< The shape, or the numbers of the fault.
    Dims layers;              ///< For a fault inside a model, the index of the layer at each level of nesting.
    std::string_view axis{};  ///< For a fault in a pattern, the name of the axis.
    bool ok = true;

    constexpr Inferred(const Dims& shape) : dims{shape} {}
    constexpr Inferred(const Cause& why, const Dims& numbers, std::string_view name = {})
        : cause{&why}, dims{numbers}, axis{name}, ok{false} {}

    /// The fault in words.
    std::string message() const {
        std::string text{cause->text};
        for (const std::size_t number : dims) text.replace(text.find("{}"), 2, std::to_string(number));
        return axis.empty() ? text : "axis '" + std::string{axis} + "': " + text;
    }
};

/// `left`, if the two shapes are equal.
constexpr Inferred same_shape(const Dims& left, const Dims& right) {
    if (left.rank != right.rank) return {ranks_differ, {left.rank, right.rank}};
    for (std::size_t axis = 0; axis < left.rank; ++axis) {
        if (left[axis] != right[axis]) return {lengths_differ, {left[axis], right[axis], axis}};
    }
    return left;
}

/// A string as a template argument.
template <std::size_t Size>
struct Text {
    char letters[Size]{};

    constexpr Text(const char (&literal)[Size]) { std::copy_n(literal, Size, letters); }
    constexpr explicit Text(std::string_view part) { std::copy(part.begin(), part.end(), letters); }
    constexpr std::string_view view() const { return {letters, Size - 1}; }
};

/// The names that a compile error shows, such as `in_layer<1, because<input_width_differs, 9, 8>>`.
template <const Cause& Why, std::size_t... Numbers>
struct because {};
template <std::size_t Index, class Diagnosis>
struct in_layer {};
template <Text Name, class Diagnosis>
struct on_axis {};

namespace detail {

template <const Cause& Why, std::size_t... Numbers>
because<Why, Numbers...> explain(Shape<Numbers...>);

template <const Inferred& Fault, std::size_t Depth = 0>
constexpr auto diagnose() {
    if constexpr (Depth < Fault.layers.rank) {
        return in_layer<Fault.layers[Depth], decltype(diagnose<Fault, Depth + 1>())>{};
    } else if constexpr (!Fault.axis.empty()) {
        return on_axis<Text<Fault.axis.size() + 1>{Fault.axis},
                       decltype(explain<*Fault.cause>(ShapeFrom<Fault.dims>{}))>{};
    } else {
        return decltype(explain<*Fault.cause>(ShapeFrom<Fault.dims>{})){};
    }
}

}  // namespace detail

/// A fault as a type, to stand as the defaulted template argument of a deleted overload. It is a substitution
/// failure where there is no fault.
template <const Inferred& Fault>
    requires(!Fault.ok)
using Diagnosis = decltype(detail::diagnose<Fault>());

}  // namespace tenon
