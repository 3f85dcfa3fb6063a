// Proving that no output lies more than a tolerance beyond those seen, and seeing further whenever one does.
#include "tenon/verify/range.hpp"

#include <fmt/core.h>

#include "tenon/scalar/environment.hpp"
#include "tenon/verify/crown.hpp"
#include "verify/ends.hpp"
#include "verify/search/frontier.hpp"

namespace tenon::verify {
namespace {

/// Entry 2i is for output i, and entry 2i + 1 for its negation. Each is a least value.
using Floors = std::vector<double>;

Ends ends_of(const Floors& floors, const Dims& dims) {
    return build_ends(dims, [&](float* lower, float* upper) {
        for (std::size_t i = 0; i < dims.size(); ++i) {
            lower[i] = static_cast<float>(floors[2 * i]);
            upper[i] = -static_cast<float>(floors[2 * i + 1]);
        }
    });
}

void lower_to(Floors& floors, const Ends& ends) {
    for (std::size_t i = 0; i < floors.size(); ++i)
        floors[i] = std::min<double>(floors[i],
                                     i % 2 == 0 ? ends.lower.data<float>()[i / 2] : -ends.upper.data<float>()[i / 2]);
}

/// The greatest distance from a proved bound to an attained value.
double widest_gap(const Floors& proved, const Floors& attained) {
    double gap = 0;
    for (std::size_t i = 0; i < proved.size(); ++i) gap = std::max(gap, attained[i] - proved[i]);
    return gap;
}

Range<> find_range(const Program& program, const Ends& region, double tolerance, ProveOptions options) {
    if (!(tolerance > 0)) fail(fmt::format("the tolerance is {}, but must be positive", tolerance));
    const Clock::time_point start = Clock::now();
    options.proof = false;
    Prover prover{program, options};
    require_region(region, program.nodes[program.inputs[0]].type.dims);
    const Dims& dims = program.nodes[program.outputs[0]].type.dims;
    const Variables outputs{true, dims.size()};

    Floors attained(2 * dims.size(), HUGE_VAL);
    const Array first = backend::Executable{program, options.backend}.run(std::array{region.lower.block().get()})[0];
    lower_to(attained, {first, first});
    if (!std::ranges::all_of(attained, [](double x) { return std::isfinite(x); }))
        fail("an output is not finite at the region's lower corner");
    Floors proved(attained.size(), -HUGE_VAL);

    // The allowance starts wide and shrinks with each proof, so that there are bounds whenever the time runs out.
    std::string reason;
    double allowance = tolerance * 4096;
    while (reason.empty() && widest_gap(proved, attained) > tolerance) {
        Floors claimed(proved.size());
        Condition claim = true;
        for (std::size_t i = 0; i < proved.size(); ++i) {
            const double edge =
                std::max<double>(attained[i] - allowance * (1 - 0x1p-40), std::numeric_limits<float>::lowest());
            claimed[i] = std::max(proved[i], bound::constant_above(edge));
            // What is proved already is claimed loosely, which costs nothing and keeps the prover's plans.
            claim = claim && (i % 2 == 0 ? 1 : -1) * outputs[i / 2] >= (claimed[i] > proved[i] ? claimed[i] : -0x1p127);
        }
        const Verdict<> verdict =
            prover(claim.over(region, dims.size()), std::max(0.0, options.timeout - seconds_since(start)));
        if (verdict.status == Status::holds) {
            proved = claimed;
            allowance = std::max(tolerance, allowance / 8);
        } else if (const Floors before = attained; verdict.outputs) {
            lower_to(attained, {*verdict.outputs, *verdict.outputs});
            if (attained == before) reason = "the exact network and the Plan differ by more than the tolerance";
        } else if (std::isinf(proved[0]) && verdict.status == Status::unknown && allowance < 0x1p100) {
            allowance *= 4096;
        } else {
            reason = verdict.reason;
        }
    }
    if (std::isinf(widest_gap(proved, attained))) fail("no bounds on the outputs were proved: " + reason);
    return {ends_of(proved, dims), ends_of(attained, dims), reason.empty(), reason};
}

}  // namespace

Range<> range(const Program& program, const Ends& region, double tolerance, const ProveOptions& options) {
    return StandardArithmetic::run([&] { return find_range(program, region, tolerance, options); });
}

}  // namespace tenon::verify
