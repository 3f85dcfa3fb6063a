// Properties as data: the inputs and outputs that must not occur together.
#pragma once

#include <vector>

#include "tenon/graph/program.hpp"
#include "tenon/verify/box.hpp"

namespace tenon::verify {

/// A rational number, exactly and between its nearest binary32 neighbours.
struct Number {
    std::string exact;  ///< Such as "-3/40".
    float below = 0;
    float above = 0;
};

struct Term {
    bool output = false;
    std::size_t index = 0;  ///< In row-major order.
    Number coefficient;
};

/// The sum of the terms is at most `limit`, or below it if `strict`.
struct Constraint {
    std::vector<Term> terms;
    Number limit;
    bool strict = false;
};

/// A box of inputs, with the ways in which a point of it can break the property.
struct Region {
    Ends box;  ///< Flat, and rounded outward.
    /// Any one list will do, with all of its constraints. An empty list always holds.
    std::vector<std::vector<Constraint>> cases;
    Ends inner{};  ///< The same rounded inward. Its ends cross where no binary32 number fits.
};

struct Property {
    std::size_t inputs = 0;
    std::size_t outputs = 0;
    std::vector<Region> regions;  ///< Those that hold no point are left out.
};

/// The box of each region, in the shape of the graph's one input.
std::vector<Ends> boxes_of(const Property& property, const Program& program);

/// The least box that holds all of `boxes`. A property's certificate is for the hull of its boxes.
Ends hull(const std::vector<Ends>& boxes);

}  // namespace tenon::verify
