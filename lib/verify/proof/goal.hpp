// A property as the bounds see it: rows of one more linear layer, and for each case the limits on them.
#pragma once

#include <gmpxx.h>

#include "tenon/verify/property.hpp"
#include "verify/linear/lowering.hpp"

namespace tenon::verify {

/// A row is at most `limit`. This follows from a constraint, so what rules it out rules out the constraint.
struct Limit {
    std::uint32_t row;
    float limit;

    /// If the row has one term, an output: the constraint is false wherever `sign` times that is at least `beyond`.
    std::uint32_t output = 0;
    float sign = 0;
    float beyond = 0;
};

using Case = std::vector<Limit>;

/// A constraint's terms, exactly. The digest in a stored proof depends on this spelling.
std::string sum_text(const Constraint& constraint);

struct Goal {
    const Property* property;
    linear::Combinations combinations;
    std::vector<std::string> rows;         ///< Their terms, as text.
    std::vector<std::vector<Case>> cases;  ///< By region.

    /// Fails unless the property fits the graph.
    Goal(const Program& program, const Property& of);
};

/// Whether a constraint holds at no point of a box, at all of them, or neither is sure.
enum class Truth : std::uint8_t { never, always, unsure };

/// The ends of an input or an output.
using EndsOf = std::function<std::pair<double, double>(const Term&)>;

/// In exact arithmetic. It is `unsure` if an end is not finite.
Truth truth_of(const Constraint& constraint, const EndsOf& ends);

}  // namespace tenon::verify
