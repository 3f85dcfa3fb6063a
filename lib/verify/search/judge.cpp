// Margins in binary64, and confirmation in exact arithmetic.
#include "verify/search/judge.hpp"

#include <cmath>

#include "verify/ends.hpp"
#include "verify/proof/precise.hpp"

namespace tenon::verify {

bool has_point(const Region& region) {
    const auto* lower = region.inner.lower.data<float>();
    return std::equal(lower, lower + region.inner.lower.size(), region.inner.upper.data<float>(), std::less_equal{});
}

Judge::Judge(const Program& program, const ProveOptions& options)
    : program_{&program},
      semantics_{options.semantics},
      plan_{program, {options.backend.profile, 1, options.backend.simd}},
      outputs_(program.nodes[program.outputs[0]].type.dims.size()) {}

std::pair<double, std::uint32_t> Judge::margin(std::vector<float>& point, const Region& region,
                                               std::span<const std::uint32_t> cases) {
    const auto* lower = region.inner.lower.data<float>();
    const auto* upper = region.inner.upper.data<float>();
    for (std::size_t i = 0; i < point.size(); ++i) point[i] = std::min(upper[i], std::max(lower[i], point[i]));
    plan_.run(std::array<const void*, 1>{point.data()}, std::array<void*, 1>{outputs_.data()});

    std::pair nearest{HUGE_VAL, cases[0]};
    for (const std::uint32_t which : cases) {
        double furthest = -HUGE_VAL;
        for (const Constraint& constraint : region.cases[which]) {
            double excess = -double{constraint.limit.above};
            for (const Term& term : constraint.terms) {
                const double x = (term.output ? outputs_ : point)[term.index];
                excess += x * (x < 0 ? term.coefficient.above : term.coefficient.below);
            }
            furthest = std::isfinite(excess)                ? std::max(furthest, excess)
                       : std::isinf(constraint.limit.above) ? furthest
                                                            : HUGE_VAL;
        }
        nearest = std::min(nearest, {furthest, which});
    }
    return nearest;
}

/// Of the exact network at a point, by binary32 intervals.
EndsOf Judge::quick_ends(const std::vector<float>& point) {
    try {
        if (!intervals_) intervals_.emplace(*program_, IntervalPlan::Options{.backend = {.threads = 1}});
        const Ends ends = (*intervals_)(ball_ends(point.data(), program_->nodes[program_->inputs[0]].type.dims, {}));
        return [ends, point](const Term& term) -> std::pair<double, double> {
            if (!term.output) return {point[term.index], point[term.index]};
            return {ends.lower.data<float>()[term.index], ends.upper.data<float>()[term.index]};
        };
    } catch (const Error&) {
        return [](const Term& /*term*/) { return std::pair<double, double>{NAN, NAN}; };
    }
}

std::optional<Witness> Judge::confirm(const std::vector<float>& point, const Region& region, std::uint32_t which,
                                      const std::atomic<bool>& stop) {
    if (!has_point(region)) return std::nullopt;
    const auto is_met = [&](const EndsOf& ends) {
        return std::ranges::all_of(region.cases[which], [&](const Constraint& constraint) {
            return truth_of(constraint, ends) == Truth::always;
        });
    };
    const auto replayed = [&](const Term& term) {
        const double x = (term.output ? outputs_ : point)[term.index];
        return std::pair{x, x};
    };
    const bool met = semantics_ == Semantics::real
                         ? is_met(quick_ends(point)) || is_met(precise_ends(*program_, point, point, &stop))
                         : is_met(replayed);
    return met ? std::optional{Witness{point, outputs_}} : std::nullopt;
}

}  // namespace tenon::verify
