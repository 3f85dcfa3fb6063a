// Boolean combinations of exact linear inequalities, and writing them out as the cases of a property.
#pragma once

#include <gmpxx.h>

#include <deque>
#include <functional>
#include <map>

#include "tenon/verify/property.hpp"

namespace tenon::verify {

/// Whether it is an output, and its index.
using Variable = std::pair<bool, std::size_t>;

struct Linear {
    std::map<Variable, mpq_class> coefficients;  ///< None is zero.
    mpq_class constant;

    /// Adds `factor` times `other`.
    void add(const Linear& other, const mpq_class& factor);
};

/// `x` with the greatest binary32 number at or below it, and the least at or above it. Either may be infinite.
Number number_of(const mpq_class& x);

/// form <= 0, or < 0.
struct Atom {
    Linear form;
    bool strict;

    bool bounds_an_input() const { return form.coefficients.size() == 1 && !form.coefficients.begin()->first.first; }
};

/// All of `common`, and all of any one of `cases`. Keeping the common part apart saves copying a box into each case.
struct Formula {
    using Atoms = std::vector<const Atom*>;
    Atoms common;
    std::vector<Atoms> cases{{}};

    static Formula of(bool truth) { return truth ? Formula{} : Formula{{}, {}}; }
};

/// Makes formulas, which refer to it, and fails once they pass the limits on size.
class Expansion {
public:
    /// a <= b or a < b, or its negation.
    Formula at_most(const Linear& a, const Linear& b, bool strict, bool negated);
    /// All of `count` parts, or any of them.
    Formula join(bool all, std::size_t count, const std::function<Formula(std::size_t)>& part);
    void conjoin(Formula& all, const Formula& next);

    /// The property that `broken` describes the violations of. Every input needs both of its bounds.
    Property property(const Formula& broken, std::size_t inputs, std::size_t outputs);

private:
    void spend(std::size_t work);

    std::deque<Atom> atoms_;
    std::size_t spent_ = 0;
};

}  // namespace tenon::verify
