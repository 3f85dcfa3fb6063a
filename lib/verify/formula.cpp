// Multiplying out conjunctions, and sorting the cases into regions.
#include "verify/formula.hpp"

#include <fmt/core.h>

#include <cmath>
#include <optional>

#include "verify/ends.hpp"

namespace tenon::verify {
namespace {

constexpr std::size_t case_limit = 100'000;
constexpr std::size_t expansion_limit = 50'000'000;

void limit_cases(std::size_t count) {
    if (count > case_limit) fail(fmt::format("there are more than {} cases", case_limit));
}

std::pair<float, float> neighbours(const mpq_class& x) {
    constexpr float most = std::numeric_limits<float>::max();
    constexpr float infinity = std::numeric_limits<float>::infinity();
    const float near = std::clamp(static_cast<float>(x.get_d()), -most, most);
    const int side = cmp(x, double{near});
    return {side < 0 ? std::nextafter(near, -infinity) : near, side > 0 ? std::nextafter(near, infinity) : near};
}

/// All but the weak bounds on single inputs, which a box holds. A box is closed, so strict ones stay.
std::vector<Constraint> constraints(const Formula::Atoms& atoms) {
    std::vector<Constraint> list;
    for (const Atom* atom : atoms) {
        if (atom->bounds_an_input() && !atom->strict) continue;
        Constraint& constraint = list.emplace_back(Constraint{{}, number_of(-atom->form.constant), atom->strict});
        for (const auto& [variable, coefficient] : atom->form.coefficients)
            constraint.terms.push_back({variable.first, variable.second, number_of(coefficient)});
    }
    return list;
}

/// A region with no cases yet; or nothing, if the bounds contradict each other.
std::optional<Region> region(const Formula::Atoms& atoms, std::size_t inputs) {
    // With fewer bounds than inputs, one of the first few inputs lacks one, so the rest need no room.
    inputs = std::min(inputs, atoms.size() + 1);
    std::vector<std::optional<mpq_class>> lower(inputs);
    std::vector<std::optional<mpq_class>> upper(inputs);
    for (const Atom* atom : atoms) {
        if (!atom->bounds_an_input()) continue;
        const auto& [variable, coefficient] = *atom->form.coefficients.begin();
        if (variable.second >= inputs) continue;
        mpq_class limit = -atom->form.constant / coefficient;
        std::optional<mpq_class>& end = (coefficient > 0 ? upper : lower)[variable.second];
        if (!end || (coefficient > 0 ? limit < *end : limit > *end)) end = std::move(limit);
    }
    for (std::size_t i = 0; i < inputs; ++i) {
        if (lower[i] && upper[i] && *lower[i] > *upper[i]) return std::nullopt;
    }
    const auto rounded = [&](const std::vector<std::optional<mpq_class>>& ends, const char* side) {
        return build_ends({inputs}, [&](float* down, float* up) {
            for (std::size_t i = 0; i < inputs; ++i) {
                if (ends[i]) std::tie(down[i], up[i]) = neighbours(*ends[i]);
                if (!ends[i] || !std::isfinite(down[i]) || !std::isfinite(up[i]))
                    fail(fmt::format("input {} has no {} bound within float32", i, side));
            }
        });
    };
    const Ends low = rounded(lower, "lower");
    const Ends high = rounded(upper, "upper");
    const Ends inner = build_ends({inputs}, [&](float* least, float* most) {
        std::copy_n(low.upper.data<float>(), inputs, least);
        std::copy_n(high.lower.data<float>(), inputs, most);
        for (const Atom* atom : atoms) {
            if (!atom->bounds_an_input() || !atom->strict) continue;
            const auto& [variable, coefficient] = *atom->form.coefficients.begin();
            float& end = (coefficient > 0 ? most : least)[variable.second];
            if (std::isfinite(end) && coefficient * end + atom->form.constant == 0)
                end = std::nextafter(end, coefficient > 0 ? -HUGE_VALF : HUGE_VALF);
        }
    });
    return Region{{low.lower, high.upper}, {}, inner};
}

}  // namespace

void Linear::add(const Linear& other, const mpq_class& factor) {
    for (const auto& [variable, coefficient] : other.coefficients) {
        mpq_class& total = coefficients[variable];
        total += factor * coefficient;
        if (total == 0) coefficients.erase(variable);
    }
    constant += factor * other.constant;
}

Number number_of(const mpq_class& x) {
    const auto [below, above] = neighbours(x);
    return {x.get_str(), below, above};
}

void Expansion::spend(std::size_t work) {
    spent_ += work;
    if (spent_ > expansion_limit) fail("its cases, written out, are above the limit on size");
}

Formula Expansion::at_most(const Linear& a, const Linear& b, bool strict, bool negated) {
    Atom atom{negated ? b : a, strict != negated};
    atom.form.add(negated ? a : b, -1);
    spend(4 * atom.form.coefficients.size());
    if (!atom.form.coefficients.empty()) return {{&atoms_.emplace_back(std::move(atom))}};
    return Formula::of(atom.strict ? atom.form.constant < 0 : atom.form.constant <= 0);
}

void Expansion::conjoin(Formula& all, const Formula& next) {
    all.common.insert(all.common.end(), next.common.begin(), next.common.end());
    if (next.cases.size() == 1 && next.cases[0].empty()) return;
    limit_cases(all.cases.size() * next.cases.size());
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

Formula Expansion::join(bool all, std::size_t count, const std::function<Formula(std::size_t)>& part) {
    Formula result = Formula::of(all);
    for (std::size_t i = 0; i < count; ++i) {
        const Formula next = part(i);
        if (all) conjoin(result, next);
        for (std::size_t j = 0; !all && j < next.cases.size(); ++j) {
            spend(next.common.size() + next.cases[j].size());
            Formula::Atoms& atoms = result.cases.emplace_back(next.common);
            atoms.insert(atoms.end(), next.cases[j].begin(), next.cases[j].end());
        }
        limit_cases(result.cases.size());
    }
    return result;
}

Property Expansion::property(const Formula& broken, std::size_t inputs, std::size_t outputs) {
    Property result{inputs, outputs, {}};
    // Cases with the same bounds on the inputs share a region.
    std::map<Formula::Atoms, std::optional<std::size_t>> places;
    const std::vector<Constraint> shared = constraints(broken.common);
    for (const Formula::Atoms& atoms : broken.cases) {
        Formula::Atoms limits;
        std::ranges::copy_if(atoms, std::back_inserter(limits), &Atom::bounds_an_input);
        const auto [place, fresh] = places.try_emplace(limits);
        if (fresh) {
            spend(inputs);
            limits.insert(limits.end(), broken.common.begin(), broken.common.end());
            if (std::optional<Region> found = region(limits, inputs)) {
                place->second = result.regions.size();
                result.regions.push_back(std::move(*found));
            }
        }
        if (!place->second) continue;
        spend(8 * (shared.size() + atoms.size() - place->first.size()));
        std::vector<Constraint>& own = result.regions[*place->second].cases.emplace_back(constraints(atoms));
        own.insert(own.end(), shared.begin(), shared.end());
    }
    return result;
}

}  // namespace tenon::verify
