// Backend profiles, and the record of which kernel runs each node.
#pragma once

#include "tenon/graph/program.hpp"
#include "tenon/scalar/policy.hpp"

namespace tenon::backend {

/// A named choice of kernels. With a graph it fixes every bit of the results, on any processor and thread count.
struct Profile {
    std::string_view name;
    Policy policy;
    bool tuned;  ///< Whether the SIMD kernels may be chosen.

    /// The reference kernels: left folds, with multiply and add rounded separately.
    static constexpr Profile reference() { return {"reference", Policy::reference(), false}; }

    /// The SIMD kernels: fused multiply-add, in fixed blocks.
    static constexpr Profile checked_cpu() { return {"checked_cpu", Policy::checked_cpu(), true}; }

    constexpr operator Policy() const { return policy; }
};

/// The families of kernels that the planner chooses among.
enum class Kernel : std::uint8_t { source, reference, view, copy, map, product, convolution, reduction, expansion };

/// The kernel that runs `node` under `profile`. Plans and audits both take it from here.
Kernel choose_kernel(const Node& node, const Profile& profile);

/// How one node is computed.
struct AuditRow {
    NodeId node = 0;
    std::string op;
    std::string kernel;
    std::string order;  ///< Of its reduction, or "none".
    bool fused = false;

    friend bool operator==(const AuditRow&, const AuditRow&) = default;
};

/// A row for each node that is not a source.
std::vector<AuditRow> audit(const Program& program, const Profile& profile);

}  // namespace tenon::backend
