// The comparison, field by field.
#include "cert/compare.hpp"

#include <fmt/core.h>

#include <bit>
#include <cmath>

#include "tenon/ops/primitives/indexing.hpp"
#include "tenon/ops/primitives/windows.hpp"
#include "tenon/scalar/environment.hpp"

namespace tenon::cert {
namespace {

/// Rejects the claimed certificate where it differs.
class Judge {
public:
    Judge(const Certificate& claimed, const Certificate& actual) : older_{claimed.rules < actual.rules} {}

    bool older() const { return older_; }
    /// Names the node that later fields belong to.
    void at(const Program& program, NodeId node) { place_ = " of " + program.label(node); }

    [[noreturn]] static void reject(const std::string& why) { fail("the certificate is rejected: " + why); }

    template <class T>
    void same(const T& claimed, const T& actual, std::string_view what) const {
        if (claimed != actual) differs(claimed, actual, what);
    }

    /// A number that stays true when it moves in the direction `weaker`.
    void bound(float claimed, float actual, float weaker, std::string_view what) const {
        const bool holds = older_ ? std::isfinite(claimed) && weaker * claimed >= weaker * actual
                                  : std::bit_cast<std::uint32_t>(claimed) == std::bit_cast<std::uint32_t>(actual);
        if (!holds) differs(claimed, actual, what);
    }

    void range(const Range& claimed, const Range& actual, const std::string& whose) const {
        bound(claimed.lo, actual.lo, -1, whose + " lower end");
        bound(claimed.hi, actual.hi, 1, whose + " upper end");
    }

private:
    template <class T>
    [[noreturn]] void differs(const T& claimed, const T& actual, std::string_view what) const {
        reject(fmt::format("it gives {}{} as {}, but that is {}{}", what, place_, claimed, actual,
                           older_ ? "; it was made under older rules, so regenerate it" : ""));
    }

    bool older_;
    std::string place_;
};

}  // namespace

void compare_headings(const Certificate& claimed, const Certificate& actual, const Program& program) {
    if (claimed.rules < 1 || claimed.rules > actual.rules) {
        Judge::reject(fmt::format("it gives the version of the rules as {}, but this release knows 1 to {}",
                                  claimed.rules, actual.rules));
    }
    Judge judge{claimed, actual};
    judge.same(claimed.profile_name, actual.profile_name, "the profile");
    judge.same(claimed.registry_name, actual.registry_name, "the registry");
    if (claimed.digests.graph != actual.digests.graph) Judge::reject("it is for another graph");
    if (claimed.digests.weights != actual.digests.weights) Judge::reject("it is for other weights");
    if (claimed.digests.region != actual.digests.region) Judge::reject("it is for another region");

    judge.same(claimed.audit.size(), actual.audit.size(), "the number of audit rows");
    for (std::size_t i = 0; i < actual.audit.size(); ++i) {
        const backend::AuditRow& claim = claimed.audit[i];
        const backend::AuditRow& row = actual.audit[i];
        judge.at(program, row.node);
        // These ran on the reference kernel under the first rules. The tuned one gives the same bits.
        const bool retuned = program.nodes[row.node].op.is<prim::Windows, prim::Overlap, prim::Gather, prim::Scatter>();
        if (claimed.rules == 1 && retuned && row.kernel == "cpu.copy" &&
            claim == backend::AuditRow{row.node, row.op, "reference", row.order, row.fused}) {
            continue;
        }
        judge.same(claim.node, row.node, "the audit's number");
        judge.same(claim.op, row.op, "the audit's operation");
        judge.same(claim.kernel, row.kernel, "the audit's kernel");
        judge.same(claim.provider, row.provider, "the audit's provider");
        judge.same(claim.device, row.device, "the audit's device");
        judge.same(to_string(claim.trust), to_string(row.trust), "the audit's trust");
        judge.same(claim.evidence, row.evidence, "the audit's evidence");
        judge.same(claim.rounding, row.rounding, "the audit's rounding");
        judge.same(claim.subnormals, row.subnormals, "the audit's subnormals");
        judge.same(claim.fused, row.fused, "the audit's contraction");
        judge.same(claim.order, row.order, "the audit's order");
        judge.same(claim == row, true, "the rest of the audit");
    }
}

void compare_rows(const Certificate& claimed, const Certificate& actual, const Program& program) {
    const StandardArithmetic standard;
    Judge judge{claimed, actual};
    judge.same(claimed.sources.size(), actual.sources.size(), "the number of sources");
    judge.same(claimed.ranges.size(), actual.ranges.size(), "the number of nodes");
    for (std::size_t i = 0; i < actual.sources.size(); ++i) {
        const SourceRow& claim = claimed.sources[i];
        const SourceRow& row = actual.sources[i];
        judge.at(program, row.node);
        judge.same(claim.node, row.node, "the source's number");
        judge.same(claim.kind, row.kind, "the source's kind");
        judge.same(claim.exact, row.exact, "the source's exactness");
        judge.range(claim.enclosure, row.enclosure, "the source's");
        // A wider assumption is a stronger claim, so these ends must match under any rules.
        judge.same(claim.enclosure.lo, row.enclosure.lo, "the source's lower end");
        judge.same(claim.enclosure.hi, row.enclosure.hi, "the source's upper end");
    }
    for (const Row& row : actual.ranges) {
        const Row& claim = claimed.ranges[row.node];
        judge.at(program, row.node);
        judge.same(claim.node, row.node, "the number");
        judge.same(claim.op, row.op, "the operation");
        judge.same(claim.type, row.type, "the type");
        if (!judge.older()) judge.same(claim.rule, row.rule, "the rule");
        judge.range(claim.enclosure, row.enclosure, "the");
        judge.bound(claim.round_off, row.round_off, 1, "the round-off");
    }
}

}  // namespace tenon::cert
