// A layer along one axis is the layer along two, on planes of one row.
#pragma once

#include "tenon/ops/arrange.hpp"
#include "tenon/ops/spatial.hpp"

namespace tenon::nn::detail {

/// Between the last `Axes` axes of a value and the planes that the operations take.
template <std::size_t Axes>
struct Planes {
    static constexpr Dims raise(const Dims& x) { return Axes == 2 ? x : x.sub(0, x.rank - 1) + Dims{1, x.back()}; }
    static constexpr Dims lower(const Dims& x) { return Axes == 2 ? x : x.sub(0, x.rank - 2) + Dims{x.back()}; }

    template <Operand X>
    static auto raised(const X& x) {
        return tenon::detail::reshaped<raise(X::shape::dims)>(x);
    }
    template <Operand X>
    static auto lowered(const X& x) {
        return tenon::detail::reshaped<lower(X::shape::dims)>(x);
    }

    /// A setting for planes. `idle` is the value that leaves a single row alone.
    static constexpr Extent setting(Extent given, std::size_t idle) {
        return {Axes == 2 ? given.rows : idle, given.columns};
    }

    static constexpr bool takes(std::initializer_list<Extent> settings) {
        return Axes == 2 || std::ranges::all_of(settings, [](Extent each) { return each.rows == each.columns; });
    }

    /// The end of a layer's name, such as "2d(3, 16, 5x5)".
    static std::string text(const Dims& channels, Extent window) {
        std::string text = std::to_string(Axes) + "d(";
        for (const std::size_t count : channels) text += std::to_string(count) + ", ";
        return text + (Axes == 2 ? std::to_string(window.rows) + "x" : "") + std::to_string(window.columns) + ")";
    }
};

}  // namespace tenon::nn::detail
