// Collecting the distinct sums of a property.
#include "verify/proof/goal.hpp"

#include <fmt/core.h>

#include <cmath>
#include <unordered_map>

#include "verify/ends.hpp"
#include "verify/formula.hpp"

namespace tenon::verify {
namespace {

constexpr std::size_t coefficient_limit = std::size_t{1} << 24;

Limit limit_of(const Constraint& constraint, std::uint32_t row) {
    Limit limit{row, constraint.limit.above};
    if (constraint.terms.size() != 1) return limit;
    const mpq_class coefficient{constraint.terms[0].coefficient.exact};
    if (coefficient == 0) return limit;
    const Number edge = number_of(mpq_class{constraint.limit.exact} / abs(coefficient));
    limit.output = static_cast<std::uint32_t>(constraint.terms[0].index);
    limit.sign = coefficient > 0 ? 1 : -1;
    limit.beyond = constraint.strict || edge.below < edge.above ? edge.above : std::nextafter(edge.above, HUGE_VALF);
    return limit;
}

Ends coefficients(const std::vector<const Constraint*>& rows, bool output, std::size_t width) {
    const std::size_t count = std::max<std::size_t>(rows.size(), 1);
    if (count * width > coefficient_limit) {
        fail(fmt::format("the property has {} different sums over {} variables; the limit on the product is {}", count,
                         width, coefficient_limit));
    }
    return build_ends({count, width}, [&](float* lower, float* upper) {
        std::fill_n(lower, count * width, 0.0F);
        std::fill_n(upper, count * width, 0.0F);
        for (std::size_t row = 0; row < rows.size(); ++row) {
            for (const Term& term : rows[row]->terms) {
                if (term.output != output) continue;
                const std::size_t place = row * width + term.index;
                if (lower[place] != 0 || upper[place] != 0) fail("a constraint has two terms in one variable");
                lower[place] = term.coefficient.below;
                upper[place] = term.coefficient.above;
            }
        }
    });
}

}  // namespace

std::string sum_text(const Constraint& constraint) {
    std::string text;
    for (const Term& term : constraint.terms)
        text += fmt::format("{} {}{} ", term.coefficient.exact, term.output ? 'Y' : 'X', term.index);
    return text;
}

Goal::Goal(const Program& program, const Property& of) : property{&of} {
    const std::size_t inputs = program.nodes[program.inputs[0]].type.dims.size();
    const std::size_t outputs = program.nodes[program.outputs[0]].type.dims.size();
    if (of.inputs != inputs || (of.outputs != outputs && of.outputs != 0)) {
        fail(fmt::format("the property has {} inputs and {} outputs, but the network has {} and {}", of.inputs,
                         of.outputs, inputs, outputs));
    }
    std::unordered_map<std::string, std::uint32_t> places;
    std::vector<const Constraint*> sums;
    const auto add = [&](Case& limits, const Constraint& constraint) {
        for (const Term& term : constraint.terms) {
            if (term.index >= (term.output ? outputs : inputs))
                fail("a constraint names a variable that the network lacks");
        }
        // The box stands for a strict bound on one input.
        if ((constraint.terms.size() == 1 && !constraint.terms[0].output) || std::isinf(constraint.limit.above)) return;
        const std::string key = sum_text(constraint);
        const auto [place, fresh] = places.try_emplace(key, rows.size());
        if (fresh) {
            rows.push_back(key);
            sums.push_back(&constraint);
        }
        limits.push_back(limit_of(constraint, place->second));
    };
    for (const Region& region : of.regions) {
        require_region(region.box, {inputs});
        for (const Array& end : {region.inner.lower, region.inner.upper})
            require_type(end.type(), region.box.lower.type(), "the region's inner box");
        std::vector<Case>& own = cases.emplace_back(region.cases.size());
        for (std::size_t i = 0; i < own.size(); ++i) {
            for (const Constraint& constraint : region.cases[i]) add(own[i], constraint);
        }
    }
    combinations.of_output = coefficients(sums, true, outputs);
    if (std::ranges::any_of(sums,
                            [](const Constraint* sum) { return !std::ranges::all_of(sum->terms, &Term::output); }))
        combinations.of_input = coefficients(sums, false, inputs);
}

Truth truth_of(const Constraint& constraint, const EndsOf& ends) {
    mpq_class least = -mpq_class{constraint.limit.exact};
    mpq_class most = least;
    for (const Term& term : constraint.terms) {
        const auto [lower, upper] = ends(term);
        if (!std::isfinite(lower) || !std::isfinite(upper)) return Truth::unsure;
        const mpq_class coefficient{term.coefficient.exact};
        least += coefficient * (coefficient > 0 ? lower : upper);
        most += coefficient * (coefficient > 0 ? upper : lower);
    }
    const auto holds = [&](const mpq_class& value) { return constraint.strict ? value < 0 : value <= 0; };
    return holds(most) ? Truth::always : holds(least) ? Truth::unsure : Truth::never;
}

}  // namespace tenon::verify
