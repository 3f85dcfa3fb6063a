// Choosing the nodes whose intervals get sweeps.
#include "tenon/ops/primitives.hpp"
#include "verify/linear/lowering.hpp"

namespace tenon::verify::linear {

Survey::Survey(const Program& program, NodeId target, bool ball, bool splits)
    : needed(program.nodes.size()), varies(needed.size()), tighten(needed.size()) {
    const auto has = [&](NodeId id, auto trait) {
        return !program.nodes[id].is_source() && prim::All::visit<bool>(program.nodes[id].op, trait);
    };
    const auto moves = [&](NodeId id) { return has(id, []<class P>(const P&) { return P::moves; }); };
    const auto mixes = [&](NodeId id) {
        return !moves(id) && has(id, []<class P>(const P&) { return !prim::Pointwise<P>; });
    };

    // Intervals lose something once a value has been mixed twice, or has met itself again.
    std::vector<std::size_t> mixings(needed.size(), ball ? 1 : 0);
    std::vector<std::size_t> varying(needed.size());
    for (NodeId id = 0; id <= target; ++id) {
        const Node& node = program.nodes[id];
        for (const NodeId parent : node.parents) {
            if (!varies[parent]) continue;
            ++varying[id];
            mixings[id] = std::max(mixings[id], mixings[parent] + (mixes(id) ? 1 : 0));
        }
        varies[id] = node.type.dtype == dtype_of<float> && (varying[id] > 0 || node.op.is<source::Input>());
        if (varying[id] > 1 && !moves(id)) mixings[id] = 2;
    }

    needed[target] = true;
    std::vector<Need> asked(needed.size());
    for (NodeId id = target + 1; id-- > 0;) {
        const Node& node = program.nodes[id];
        if (!needed[id]) continue;
        for (const NodeId parent : node.parents) needed[parent] = true;
        if (!varies[id] || node.is_source()) continue;
        const bool scales = node.op.is<prim::Mul, prim::Matmul, prim::Conv>()
                                ? varying[id] == 1
                                : node.op.is<prim::Div>() && !varies[node.parents[1]];
        const bool linear = scales || node.op.is<prim::Add, prim::Sub, prim::Neg>() ||
                            has(id, []<class P>(const P&) { return P::linear || P::moves; });

        // A move or a function of one element passes a request on, since its interval follows from its operand's.
        Need passed = has_kink_at_zero(node.op) ? sign : linear ? none : all;
        if (moves(id) || (node.op.is<prim::Neg>() && asked[id] == sign)) {
            passed = asked[id];
        } else if (node.parents.size() > 1 || mixes(id) || linear) {
            tighten[id] = mixings[id] >= 2 ? asked[id] : splits && asked[id] != none ? kept : none;
        }
        for (const NodeId parent : node.parents) asked[parent] = std::max(asked[parent], passed);
    }
}

}  // namespace tenon::verify::linear
