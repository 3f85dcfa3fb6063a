// Conditions as trees, and their negations as formulas.
#include "tenon/verify/condition.hpp"

#include <fmt/core.h>

#include <cmath>

#include "tenon/scalar/environment.hpp"
#include "verify/formula.hpp"

namespace tenon::verify {

/// An inequality, or else all or any of its parts.
struct Condition::Tree {
    std::optional<Atom> atom{};
    bool all = true;
    bool negated = false;
    std::vector<std::shared_ptr<const Tree>> parts{};

    Formula formula(Expansion& expansion, bool opposite) const {
        opposite = opposite != negated;
        if (atom) return expansion.at_most(atom->form, {}, atom->strict, opposite);
        return expansion.join(all != opposite, parts.size(),
                              [&](std::size_t i) { return parts[i]->formula(expansion, opposite); });
    }
};

namespace {

mpq_class exact(double number) {
    if (!std::isfinite(number)) fail(fmt::format("a condition has the number {}, which is not finite", number));
    return number;
}

}  // namespace

Condition::Condition(Tree tree) : tree_{std::make_shared<const Tree>(std::move(tree))} {}
Condition::Condition(bool truth) : Condition{Tree{.all = truth}} {}

Condition Condition::operator!() const {
    Tree tree = *tree_;
    tree.negated = !tree.negated;
    return Condition{std::move(tree)};
}

Condition Condition::joined(const Condition& other, bool all) const {
    Tree tree{.all = all};
    for (const std::shared_ptr<const Tree>& part : {tree_, other.tree_}) {
        if (part->atom || part->negated || part->all != all) {
            tree.parts.push_back(part);
        } else {
            tree.parts.insert(tree.parts.end(), part->parts.begin(), part->parts.end());
        }
    }
    return Condition{std::move(tree)};
}

Property Condition::over(const Ends& region, std::size_t outputs) const {
    const StandardArithmetic standard;
    require_region(region, region.lower.dims());
    Expansion expansion;
    Formula broken = tree_->formula(expansion, true);
    for (std::size_t i = 0; i < region.lower.size(); ++i) {
        const Linear x{{{{false, i}, 1}}, 0};
        expansion.conjoin(broken, expansion.at_most({{}, region.lower.data<float>()[i]}, x, false, false));
        expansion.conjoin(broken, expansion.at_most(x, {{}, region.upper.data<float>()[i]}, false, false));
    }
    return expansion.property(broken, region.lower.size(), outputs);
}

Quantity::Quantity(const Linear& form) : form_{std::make_shared<const Linear>(form)} {}
Quantity::Quantity(double number) : Quantity{Linear{{}, exact(number)}} {}

Quantity Quantity::variable(bool output, std::size_t index) { return Quantity{Linear{{{{output, index}, 1}}, 0}}; }

Quantity Quantity::plus(const Quantity& other, double factor) const {
    Linear sum = *form_;
    sum.add(*other.form_, exact(factor));
    return Quantity{sum};
}

Quantity Quantity::operator/(double divisor) const {
    if (divisor == 0) fail("a condition divides by zero");
    Linear quotient;
    quotient.add(*form_, 1 / exact(divisor));
    return Quantity{quotient};
}

Condition Quantity::at_most(const Quantity& other, bool strict) const {
    return Condition{Condition::Tree{.atom = Atom{*(*this - other).form_, strict}}};
}

Quantity Variables::operator[](std::size_t index) const {
    if (index >= size_)
        fail(fmt::format("a condition names {} {}, but there are {}", output_ ? "output" : "input", index, size_));
    return Quantity::variable(output_, index);
}

Condition Variables::within(double least, double most) const {
    Condition all = true;
    for (std::size_t i = 0; i < size_; ++i) all = all && ((*this)[i] >= least && (*this)[i] <= most);
    return all;
}

Condition Variables::is_largest(std::size_t index) const {
    const Quantity chosen = (*this)[index];
    Condition all = true;
    for (std::size_t i = 0; i < size_; ++i) all = all && (i == index ? true : chosen > (*this)[i]);
    return all;
}

}  // namespace tenon::verify
