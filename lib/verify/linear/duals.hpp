// What a search asks of the sweep: bounds under constraints, and each input's share in each loose element.
#pragma once

#include "verify/linear/network.hpp"

namespace tenon::verify::linear {

/// An element whose planes can move.
struct Free {
    std::uint32_t layer;
    std::uint32_t element;
};

/// The constraint sign (x - pivot) <= 0 on an element, with its multiplier. Those on the last layer are the goal.
struct Cut {
    std::uint32_t layer;
    std::uint32_t element;
    float sign;
    float pivot;
    float multiplier;  ///< Not negative. The ascent leaves the best one here.
    float pace;        ///< The size of a step of the ascent.

    float best = 0;  // the ascent's own
    float gradient = 0;
    float first = 0;
    float second = 0;
};

/// A lower bound on the sum of multiplier times sign (x - pivot). If it is positive, no point meets all the cuts.
struct Dual {
    std::span<Cut> cuts;
    std::int8_t* shifts;  ///< Of each free element's position, in 64ths of its range. The ascent leaves the best here.

    double total;      ///< It means nothing unless it is finite.
    float* influence;  ///< If set, it receives each free element's coefficient, and `input` each input's.
    float* input;
};

struct Duals {
    std::span<Dual> lanes;
    std::span<const Free> frees;
    double largest;  ///< At least the size of each element.
};

struct Tangents {
    std::span<const Free> frees;
    std::span<const std::uint32_t> inputs;
    const float* widths;  ///< Of those inputs.
    float* results;       ///< [frees, inputs]: about how far each input moves each free element's operands.
};

}  // namespace tenon::verify::linear
