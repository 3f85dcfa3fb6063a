// Comparing a claimed certificate with a rebuilt one.
#include "tenon/cert/check.hpp"

#include <fmt/core.h>

#include <bit>

#include "cert/digest.hpp"

namespace tenon::cert {
namespace {

[[noreturn]] void reject(const std::string& why) { fail("the certificate is rejected: " + why); }

template <class T>
void require_same(const T& claimed, const T& actual, std::string_view what) {
    if constexpr (std::same_as<T, float>) {
        if (std::bit_cast<std::uint32_t>(claimed) == std::bit_cast<std::uint32_t>(actual)) return;
    } else if (claimed == actual) {
        return;
    }
    reject(fmt::format("it gives {} as {}, but that is {}", what, claimed, actual));
}

}  // namespace

Checked check(const Certificate& claimed, const Program& program, std::span<const verify::Ends> regions,
              const backend::Profile& profile) {
    require_same(claimed.rules, rules_version, "the version of the rules");
    require_same<std::string_view>(claimed.profile_name, profile.name, "the profile");
    Certificate actual = generate(program, regions, profile);
    if (claimed.digests.graph != actual.digests.graph) reject("it is for another graph");
    if (claimed.digests.weights != actual.digests.weights) reject("it is for other weights");
    if (claimed.digests.region != actual.digests.region) reject("it is for another region");

    require_same(claimed.ranges.size(), actual.ranges.size(), "the number of nodes");
    for (const Row& row : actual.ranges) {
        const Row& claim = claimed.ranges[row.node];
        const std::string of = " of " + program.label(row.node);
        require_same(claim.node, row.node, "the number" + of);
        require_same(claim.op, row.op, "the operation" + of);
        require_same(claim.type, row.type, "the type" + of);
        require_same(claim.enclosure.lo, row.enclosure.lo, "the lower end" + of);
        require_same(claim.enclosure.hi, row.enclosure.hi, "the upper end" + of);
        require_same(claim.round_off, row.round_off, "the round-off" + of);
    }
    require_same(claimed.audit.size(), actual.audit.size(), "the number of audit rows");
    for (std::size_t i = 0; i < actual.audit.size(); ++i) {
        if (claimed.audit[i] != actual.audit[i])
            reject("its audit differs from the Plan's at " + program.label(actual.audit[i].node));
    }
    return {std::move(actual), program.outputs};
}

Range Checked::range() const {
    Range hull{std::numeric_limits<float>::infinity(), -std::numeric_limits<float>::infinity()};
    for (const NodeId id : outputs_) {
        const Range& own = certificate_.ranges[id].enclosure;
        hull = {std::min(hull.lo, own.lo), std::max(hull.hi, own.hi)};
    }
    return hull;
}

float Checked::round_off() const {
    float most = 0;
    for (const NodeId id : outputs_) most = std::max(most, certificate_.ranges[id].round_off);
    return most;
}

}  // namespace tenon::cert
