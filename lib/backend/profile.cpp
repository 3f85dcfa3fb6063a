// Choosing a kernel for each node, and recording the choice.
#include "tenon/backend/profile.hpp"

#include <fmt/core.h>

#include "tenon/ops/primitives.hpp"

namespace tenon::backend {
namespace {

constexpr std::array kernel_names{"source",      "reference",       "cpu.view",      "cpu.copy",     "cpu.map",
                                  "cpu.product", "cpu.convolution", "cpu.reduction", "cpu.expansion"};

std::string to_string(const Order& order) {
    if (order == Order{}) return "left fold";
    return fmt::format("blocks of {}", order.block) + (order.lanes > 1 ? fmt::format(" in {} lanes", order.lanes) : "");
}

}  // namespace

Kernel choose_kernel(const Node& node, const Profile& profile) {
    if (node.is_source()) return Kernel::source;
    const bool native = node.type.dtype.kind == DType::Kind::hardware_float;
    if (!profile.tuned || !native) return Kernel::reference;
    return prim::All::visit<Kernel>(node.op, []<class P>(const P&) {
        return prim::Pointwise<P>                                              ? Kernel::map
               : prim::Viewing<P>                                              ? Kernel::view
               : prim::Expanding<P>                                            ? Kernel::expansion
               : std::same_as<P, prim::Conv>                                   ? Kernel::convolution
               : prim::Reducing<P>                                             ? Kernel::reduction
               : std::same_as<P, prim::Matmul>                                 ? Kernel::product
               : std::same_as<P, prim::Concat> || std::same_as<P, prim::Embed> ? Kernel::copy
                                                                               : Kernel::reference;
    });
}

std::vector<AuditRow> audit(const Program& program, const Profile& profile) {
    std::vector<AuditRow> rows;
    for (NodeId id = 0; id < program.nodes.size(); ++id) {
        const Node& node = program.nodes[id];
        if (node.is_source()) continue;
        AuditRow row{id, dyn::describe(node.op),
                     kernel_names.at(static_cast<std::size_t>(choose_kernel(node, profile))), "none"};
        const Dims& first = program.nodes[node.parents[0]].type.dims;
        prim::All::visit<void>(node.op, [&]<class P>(const P& primitive) {
            if constexpr (requires { primitive.order(profile.policy, first); })
                row.order = to_string(primitive.order(profile.policy, first));
            row.fused = prim::Bilinear<P> && profile.policy.fused;
        });
        rows.push_back(std::move(row));
    }
    return rows;
}

}  // namespace tenon::backend
