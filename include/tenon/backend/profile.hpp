// Backend profiles, kernel capsules, and the record of which kernel runs each node.
#pragma once

#include <span>

#include "tenon/graph/program.hpp"
#include "tenon/scalar/policy.hpp"

namespace tenon::backend {

/// What stands behind a kernel's numerical policy, from least to most.
enum class Trust : std::uint8_t {
    assumed,   ///< Its author's word.
    tested,    ///< Tests that it gives the reference kernel's bits.
    defining,  ///< It is the reference kernel, which the bound rules are tested against.
};

/// A named choice of kernels. With a graph it fixes every bit of the results, on any processor and thread count.
struct Profile {
    std::string_view name;
    Policy policy;
    bool tuned;  ///< Whether the SIMD kernels may be chosen.
    Trust least_trust = Trust::assumed;

    /// The reference kernels: left folds, with multiply and add rounded separately.
    static constexpr Profile reference() { return {"reference", Policy::reference(), false}; }
    /// The SIMD kernels: fused multiply-add, in fixed blocks.
    static constexpr Profile checked_cpu() { return {"checked_cpu", Policy::checked_cpu(), true}; }

    /// The same, with a gate that refuses kernels below `trust`.
    constexpr Profile requiring(Trust trust) const { return {name, policy, tuned, trust}; }

    constexpr operator Policy() const { return policy; }
};

/// The families of kernels that the planner chooses among.
enum class Kernel : std::uint8_t { source, reference, view, copy, map, product, convolution, reduction, expansion };

/// The kernel that runs `node` under `profile`. Plans and audits both take it from here.
Kernel choose_kernel(const Node& node, const Profile& profile);

/// A kernel's statement of who supplies it and how it computes one node.
struct Capsule {
    std::string kernel;
    std::string provider;
    std::string device;
    Trust trust = Trust::assumed;
    std::string evidence;
    std::string rounding;
    std::string subnormals;
    bool fused = false;  ///< Whether it contracts a sum of products into fused multiply-adds.
    std::string order;   ///< Of its reduction, or "none".

    friend bool operator==(const Capsule&, const Capsule&) = default;
};

/// How one node is computed.
struct AuditRow : Capsule {
    NodeId node = 0;
    std::string op;

    AuditRow() = default;
    /// The rest of the capsule follows from the kernel's name. One that is not Tenon's is a user's.
    AuditRow(NodeId id, std::string operation, std::string_view kernel_name, std::string reduction, bool contracts);

    friend bool operator==(const AuditRow&, const AuditRow&) = default;
};

/// A row for each node that is not a source.
std::vector<AuditRow> audit(const Program& program, const Profile& profile);

/// The acceptance gate: the audit, if every node has a kernel that keeps the profile's policy and has its trust.
/// Otherwise it fails, naming the nodes. Every Plan and every certificate passes it.
std::vector<AuditRow> accepted_audit(const Program& program, const Profile& profile);

/// Such as "tested".
std::string_view to_string(Trust trust);

/// A table with a line for each node, and then one for each kernel's capsule.
std::string to_text(std::span<const AuditRow> audit);

}  // namespace tenon::backend
