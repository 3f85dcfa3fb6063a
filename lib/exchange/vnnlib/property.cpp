// From assertions to regions and their cases.
#include <fmt/core.h>

#include <cmath>
#include <deque>
#include <optional>

#include "exchange/vnnlib/terms.hpp"
#include "tenon/files/bytes.hpp"
#include "tenon/scalar/environment.hpp"

namespace tenon::vnnlib {
namespace {

constexpr std::size_t file_limit = std::size_t{256} << 20;
constexpr std::size_t case_limit = 100'000;
constexpr std::size_t expansion_limit = 50'000'000;

/// sum + constant <= 0, or < 0.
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
};

class Reader {
public:
    Property read(std::string_view text) {
        Formula all;
        for (const Expression& command : parse(text)) {
            const std::string_view head = command.head();
            if (head == "declare-const" || head == "declare-network") {
                declarations_.declare(command);
            } else if (head == "assert" && command.items.size() == 2) {
                conjoin(all, formula(command.items[1], false), command);
            } else if (head != "vnnlib-version" && head != "set-logic" && head != "set-info" && head != "check-sat" &&
                       head != "get-model" && head != "exit") {
                command.refuse(fmt::format("'{}' does not begin a declaration or an assertion",
                                           (command.is_list() ? head : command.word).substr(0, 40)));
            }
        }
        Property property{declarations_.count(false), declarations_.count(true), {}};
        if (property.inputs == 0) fail("it declares no inputs");

        // Cases with the same bounds on the inputs share a region.
        std::map<Formula::Atoms, std::optional<std::size_t>> places;
        std::vector<Constraint> shared = constraints(all.common);
        for (const Formula::Atoms& atoms : all.cases) {
            Formula::Atoms limits;
            std::ranges::copy_if(atoms, std::back_inserter(limits), &Atom::bounds_an_input);
            const auto [place, fresh] = places.try_emplace(limits);
            if (fresh) {
                spend(property.inputs);
                limits.insert(limits.end(), all.common.begin(), all.common.end());
                if (const auto ends = box(limits, property.inputs)) {
                    place->second = property.regions.size();
                    property.regions.push_back({*ends, {}});
                }
            }
            if (!place->second) continue;
            spend(8 * (shared.size() + atoms.size() - place->first.size()));
            std::vector<Constraint>& own = property.regions[*place->second].cases.emplace_back(constraints(atoms));
            own.insert(own.end(), shared.begin(), shared.end());
        }
        return property;
    }

private:
    void spend(std::size_t work) {
        spent_ += work;
        if (spent_ > expansion_limit) fail("its cases, written out, are above the limit on size");
    }

    void conjoin(Formula& all, const Formula& next, const Expression& at) {
        all.common.insert(all.common.end(), next.common.begin(), next.common.end());
        if (next.cases.size() == 1 && next.cases[0].empty()) return;
        if (all.cases.size() * next.cases.size() > case_limit)
            at.refuse(fmt::format("there are more than {} cases", case_limit));
        std::vector<Formula::Atoms> product;
        for (const Formula::Atoms& left : all.cases) {
            for (const Formula::Atoms& right : next.cases) {
                spend(left.size() + right.size());
                product.push_back(left);
                product.back().insert(product.back().end(), right.begin(), right.end());
            }
        }
        all.cases = std::move(product);
    }

    Formula join(bool all, std::size_t count, const Expression& at, const auto& part) {
        Formula result;
        if (!all) result.cases.clear();
        for (std::size_t i = 0; i < count; ++i) {
            const Formula next = part(i);
            if (all) conjoin(result, next, at);
            for (std::size_t j = 0; !all && j < next.cases.size(); ++j) {
                spend(next.common.size() + next.cases[j].size());
                Formula::Atoms& atoms = result.cases.emplace_back(next.common);
                atoms.insert(atoms.end(), next.cases[j].begin(), next.cases[j].end());
            }
            if (result.cases.size() > case_limit) at.refuse(fmt::format("there are more than {} cases", case_limit));
        }
        return result;
    }

    /// a <= b or a < b, or its negation.
    Formula at_most(const Expression& a, const Expression& b, bool strict, bool negated) {
        Atom atom{declarations_.linear(negated ? b : a), strict != negated};
        atom.form.add(declarations_.linear(negated ? a : b), -1);
        if (!atom.form.coefficients.empty()) return {{&atoms_.emplace_back(std::move(atom))}};
        return (atom.strict ? atom.form.constant < 0 : atom.form.constant <= 0) ? Formula{} : Formula{{}, {}};
    }

    Formula formula(const Expression& expression, bool negated) {
        const std::vector<Expression>& items = expression.items;
        const std::string_view op = expression.head();
        if (expression.word == "true" || expression.word == "false")
            return (expression.word == "true") != negated ? Formula{} : Formula{{}, {}};
        if (op == "not" && items.size() == 2) return formula(items[1], !negated);
        if (op == "and" || op == "or")
            return join((op == "and") != negated, items.size() - 1, expression,
                        [&](std::size_t i) { return formula(items[i + 1], negated); });
        if (op == "!=" && items.size() == 3) return equal(items[1], items[2], !negated);
        const bool equality = op == "=" || op == "==";
        if (items.size() < 3 || !(equality || op == "<=" || op == "<" || op == ">=" || op == ">"))
            expression.refuse("an assertion is a comparison, or 'and', 'or' or 'not' of assertions");
        return join(!negated, items.size() - 2, expression, [&](std::size_t i) {
            if (equality) return equal(items[i + 1], items[i + 2], negated);
            return at_most(items[op[0] == '<' ? i + 1 : i + 2], items[op[0] == '<' ? i + 2 : i + 1], op.size() == 1,
                           negated);
        });
    }

    Formula equal(const Expression& a, const Expression& b, bool negated) {
        return join(!negated, 2, a,
                    [&](std::size_t i) { return at_most(i == 0 ? a : b, i == 0 ? b : a, false, negated); });
    }

    /// All but the weak bounds on single inputs, which a box holds. A box is closed, so strict ones stay.
    static std::vector<Constraint> constraints(const Formula::Atoms& atoms) {
        const auto number = [](const mpq_class& x) {
            const auto [below, above] = neighbours(x);
            return Number{x.get_str(), below, above};
        };
        std::vector<Constraint> list;
        for (const Atom* atom : atoms) {
            if (atom->bounds_an_input() && !atom->strict) continue;
            Constraint& constraint = list.emplace_back(Constraint{{}, number(-atom->form.constant), atom->strict});
            for (const auto& [variable, coefficient] : atom->form.coefficients)
                constraint.terms.push_back({variable.first, variable.second, number(coefficient)});
        }
        return list;
    }

    /// Nothing, if the bounds contradict each other.
    static std::optional<verify::Ends> box(const Formula::Atoms& atoms, std::size_t inputs) {
        std::vector<std::optional<mpq_class>> lower(inputs);
        std::vector<std::optional<mpq_class>> upper(inputs);
        for (const Atom* atom : atoms) {
            if (!atom->bounds_an_input()) continue;
            const auto& [variable, coefficient] = *atom->form.coefficients.begin();
            mpq_class limit = -atom->form.constant / coefficient;
            std::optional<mpq_class>& end = (coefficient > 0 ? upper : lower)[variable.second];
            if (!end || (coefficient > 0 ? limit < *end : limit > *end)) end = std::move(limit);
        }
        for (std::size_t i = 0; i < inputs; ++i) {
            if (lower[i] && upper[i] && *lower[i] > *upper[i]) return std::nullopt;
        }
        const auto rounded = [&](const std::vector<std::optional<mpq_class>>& ends, bool up) {
            return Array::build<float>({inputs}, [&](float* out) {
                for (std::size_t i = 0; i < inputs; ++i) {
                    if (ends[i]) out[i] = up ? neighbours(*ends[i]).second : neighbours(*ends[i]).first;
                    if (!ends[i] || !std::isfinite(out[i]))
                        fail(fmt::format("input {} has no {} bound within float32", i, up ? "upper" : "lower"));
                }
            });
        };
        return verify::Ends{rounded(lower, false), rounded(upper, true)};
    }

    Declarations declarations_;
    std::deque<Atom> atoms_;
    std::size_t spent_ = 0;
};

}  // namespace

Property read(const Path& path) {
    const StandardArithmetic standard;
    const std::string text = files::read_bytes(path, file_limit);
    try {
        return Reader{}.read(text);
    } catch (const Error& error) {
        fail(path.text + ": " + error.what());
    }
}

}  // namespace tenon::vnnlib
