// Choosing a kernel for each node, and recording the choice.
#include "tenon/backend/profile.hpp"

#include <fmt/core.h>

#include <map>

#include "tenon/ir/arithmetic.hpp"

namespace tenon::backend {
namespace {

constexpr std::array kernel_names{"source",      "reference",       "cpu.view",      "cpu.copy",     "cpu.map",
                                  "cpu.product", "cpu.convolution", "cpu.reduction", "cpu.expansion"};

std::string to_string(const Order& order) {
    if (order == Order{}) return "left fold";
    return fmt::format("blocks of {}", order.block) + (order.lanes > 1 ? fmt::format(" in {} lanes", order.lanes) : "");
}

/// The planner gives work on no elements to the reference kernel.
bool is_degenerate(const Program& program, const Node& node) {
    const auto is_empty = [&](NodeId id) { return program.nodes[id].type.dims.size() == 0; };
    return node.type.dims.size() == 0 || std::ranges::any_of(node.parents, is_empty);
}

Capsule capsule_of(std::string_view kernel, std::string order, bool fused) {
    const bool own = std::ranges::find(kernel_names, kernel) != kernel_names.end();
    const bool tuned = kernel.starts_with("cpu.");
    return {.kernel = std::string{kernel},
            .provider = !own    ? "user"
                        : tuned ? "tenon.cpu"
                                : "tenon.reference",
            .device = "cpu",
            .trust = !own    ? Trust::assumed
                     : tuned ? Trust::tested
                             : Trust::defining,
            .evidence = !own    ? "none"
                        : tuned ? "bitwise tests"
                                : "exact oracle",
            .rounding = own ? "nearest even" : "unstated",
            .subnormals = own ? "kept" : "unstated",
            .fused = fused,
            .order = std::move(order)};
}

AuditRow row_of(const Program& program, NodeId id, const Profile& profile) {
    const Node& node = program.nodes[id];
    const Kernel chosen = is_degenerate(program, node) ? Kernel::reference : choose_kernel(node, profile);
    std::string_view kernel = kernel_names.at(static_cast<std::size_t>(chosen));
    std::string order = "none";
    bool fused = false;
    const Dims& first = program.nodes[node.parents[0]].type.dims;
    prim::All::visit<void>(node.op, [&]<class P>(const P& primitive) {
        if constexpr (requires { primitive.order(profile.policy, first); })
            order = to_string(primitive.order(profile.policy, first));
        fused = prim::Bilinear<P> && profile.policy.fused;
        if constexpr (prim::UserDefined<P>) {
            kernel = "custom";
            order = "unstated";
        }
    });
    return {id, dyn::describe(node.op), kernel, std::move(order), fused};
}

/// Why no Plan can run the node, or nothing.
std::string missing_kernel(const Node& node) {
    const ir::Arithmetic* arithmetic = ir::builtin_arithmetic(node.type.dtype);
    if (arithmetic == nullptr)
        return " is " + tenon::to_string(node.type.dtype) + ", which a Plan cannot run; use ir::Interpreter";
    const bool runs = node.is_source() || arithmetic->kernel(node.op) != nullptr;
    return runs ? "" : " cannot be computed in " + tenon::to_string(node.type.dtype);
}

}  // namespace

Kernel choose_kernel(const Node& node, const Profile& profile) {
    if (node.is_source()) return Kernel::source;
    const bool native = node.type.dtype.kind == DType::Kind::hardware_float;
    if (!profile.tuned || !native) return Kernel::reference;
    if (node.op.is<prim::Concat, prim::Embed, prim::Windows, prim::Overlap, prim::Gather, prim::Scatter>())
        return Kernel::copy;
    return prim::All::visit<Kernel>(node.op, []<class P>(const P&) {
        return prim::Pointwise<P>              ? Kernel::map
               : prim::Viewing<P>              ? Kernel::view
               : prim::Expanding<P>            ? Kernel::expansion
               : std::same_as<P, prim::Conv>   ? Kernel::convolution
               : prim::Reducing<P>             ? Kernel::reduction
               : std::same_as<P, prim::Matmul> ? Kernel::product
                                               : Kernel::reference;
    });
}

AuditRow::AuditRow(NodeId id, std::string operation, std::string_view kernel_name, std::string reduction,
                   bool contracts)
    : Capsule{capsule_of(kernel_name, std::move(reduction), contracts)}, node{id}, op{std::move(operation)} {}

std::vector<AuditRow> audit(const Program& program, const Profile& profile) {
    std::vector<AuditRow> rows;
    for (NodeId id = 0; id < program.nodes.size(); ++id) {
        if (!program.nodes[id].is_source()) rows.push_back(row_of(program, id, profile));
    }
    return rows;
}

std::vector<AuditRow> accepted_audit(const Program& program, const Profile& profile) {
    if (profile.tuned && profile.policy != Policy::checked_cpu())
        fail(fmt::format("profile '{}' is refused: the tuned kernels keep only checked_cpu's policy", profile.name));
    for (NodeId id = 0; id < program.nodes.size(); ++id) {
        if (const std::string why = missing_kernel(program.nodes[id]); !why.empty()) fail(program.label(id) + why);
    }
    std::vector<AuditRow> rows = audit(program, profile);
    std::string refused;
    for (const AuditRow& row : rows) {
        if (row.trust >= profile.least_trust) continue;
        refused +=
            fmt::format("; {} has kernel {}, which is {}", program.label(row.node), row.kernel, to_string(row.trust));
    }
    if (!refused.empty())
        fail(fmt::format("profile '{}' asks for {} kernels{}", profile.name, to_string(profile.least_trust), refused));
    return rows;
}

std::string_view to_string(Trust trust) {
    return trust == Trust::defining ? "defining" : trust == Trust::tested ? "tested" : "assumed";
}

std::string to_text(std::span<const AuditRow> audit) {
    constexpr std::string_view line = "{:>5}  {:<16} {:<6} {:<27} {}\n";
    std::string text = fmt::format(line, "node", "kernel", "fused", "order", "operation");
    std::map<std::string, const Capsule*> kernels;
    for (const AuditRow& row : audit) {
        text += fmt::format(line, row.node, row.kernel, row.fused ? "yes" : "no", row.order, row.op);
        kernels[row.kernel] = &row;
    }
    for (const auto& [name, capsule] : kernels) {
        text += fmt::format("{}: provider {}, device {}, trust {}, evidence {}, rounding {}, subnormals {}\n", name,
                            capsule->provider, capsule->device, to_string(capsule->trust), capsule->evidence,
                            capsule->rounding, capsule->subnormals);
    }
    return text;
}

}  // namespace tenon::backend
