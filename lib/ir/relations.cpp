// Stepping runs under an invariant or a relation.
#include "tenon/ir/relations.hpp"

#include <fmt/core.h>

#include "tenon/ir/software_types.hpp"

namespace tenon::ir {
namespace {

Failure failure_at(const Execution& run) {
    return {run.node(), std::string{run.program().nodes[run.node()].op.name()}, run.program().label(run.node())};
}

void require_alike(const Execution& left, const Execution& right) {
    const Program& a = left.program();
    const Program& b = right.program();
    if (a.nodes.size() != b.nodes.size() || a.inputs != b.inputs || a.outputs != b.outputs)
        fail("the two runs are of different graphs");
    for (NodeId id = 0; id < a.nodes.size(); ++id) {
        const Node& x = a.nodes[id];
        const Node& y = b.nodes[id];
        if (dyn::describe(x.op) != dyn::describe(y.op) || x.parents != y.parents || x.type.dims != y.type.dims)
            fail("the two runs are of different graphs, from " + a.label(id) + " on");
    }
    if (left.values().size() != right.values().size()) fail("the two runs are at different nodes");
}

/// One element: its exact value, or else the infinity or NaN that it is.
struct Reading {
    Rational exact;
    double special = 0;

    Reading(const Array& array, const std::byte* element) {
        double near = 0;
        Flags flags;
        soft::convert(array.dtype(), element, dtype_of<double>, &near, 1, Rounding::nearest_even, &flags);
        if (std::isfinite(near) || flags.overflow) {
            soft::convert(array.dtype(), element, dtype_of<Rational>, &exact);
        } else {
            special = near;
        }
    }
};

Reading read(const Array& array, std::size_t i) {
    return {array, static_cast<const std::byte*>(array.block().get()) + i * soft::element_bytes(array.dtype())};
}

}  // namespace

Report run_induction(Execution run, const Invariant& invariant) {
    while (!run.done()) {
        run.step();
        if (!invariant(run)) return {failure_at(run)};
    }
    return {};
}

Report run_rel(Execution left, Execution right, const RunRelation& relation) {
    require_alike(left, right);
    return run_induction(std::move(left), [&](const Execution& run) {
        right.step();
        return relation(run, right);
    });
}

ResultReport eval_rel(Execution left, Execution right, const ValueRelation& relation) {
    require_alike(left, right);
    ResultReport report;
    while (!left.done()) {
        left.step();
        right.step();
        if (report.holds() && !relation(left.value(), right.value())) report.first_failure = failure_at(left);
    }
    for (const NodeId id : left.program().outputs) {
        const Array& a = left.values()[id];
        const Array& b = right.values()[id];
        report.results.push_back({a, b, relation(a, b)});
    }
    return report;
}

bool Within::operator()(const Array& left, const Array& right) const {
    if (left.dims() != right.dims()) return false;
    const Rational floor{absolute};
    const Rational share{relative};
    for (std::size_t i = 0; i < left.size(); ++i) {
        const Reading a = read(left, i);
        const Reading b = read(right, i);
        if (a.special != b.special || floor + share * num::abs(b.exact) < num::abs(a.exact - b.exact)) return false;
    }
    return true;
}

Within within(double absolute, double relative) {
    for (const double tolerance : {absolute, relative}) {
        if (!(tolerance >= 0 && std::isfinite(tolerance)))
            fail(fmt::format("a tolerance is {}, but must be finite and not negative", tolerance));
    }
    return {absolute, relative};
}

}  // namespace tenon::ir
