// Lean interval rules for the nodes that a network spends its time in. The others use their sound rules.
#include "tenon/verify/differentiable.hpp"

#include <map>

#include "tenon/ops/primitives.hpp"
#include "verify/rows.hpp"

namespace tenon::verify::detail {
namespace {

/// Both forms are recorded, and the graph keeps those that are used. What does not vary has no radius.
struct Span {
    Value lower;
    Value upper;
    Value centre;
    Value radius;

    static Span between(const Value& lower, const Value& upper) {
        return {lower, upper, (upper + lower) * 0.5, (upper - lower) * 0.5};
    }
    static Span about(const Value& centre, const Value& radius) {
        return {centre - radius, centre + radius, centre, radius};
    }
    Value size() const { return radius ? max(-lower, upper) : abs(centre); }
};

class Walk {
public:
    Walk(const Traced& function, const Value& lower, const Value& upper) : builder_{lower.builder()} {
        const Value input = dyn::apply(prim::Alias{}, {lower});
        spans_[input.id()] = Span::between(lower, upper);
        output_ = function(input).id();
        for (NodeId id = input.id() + 1; id <= output_; ++id) {
            const Node node = builder_.node(id);
            const bool varies =
                std::ranges::any_of(node.parents, [&](NodeId parent) { return spans_.contains(parent); });
            if (!varies || node.op.is<prim::Noise>()) continue;
            std::vector<Span> in;
            for (const NodeId parent : node.parents) in.push_back(at(parent));
            spans_[id] =
                prim::All::visit<Span>(node.op, [&](const auto& primitive) { return rule(primitive, node, in); });
        }
    }

    Span output() const { return at(output_); }

    /// For each class, the radius of its logit less the label's.
    Value margin_radii(const Value& label) const {
        const Span logits = output();
        if (!logits.radius) return dyn::full_like(logits.centre, 0);
        Node node = builder_.node(output_);
        if (node.op.is<prim::Add>() && !spans_.contains(node.parents[1])) node = builder_.node(node.parents[0]);
        if (node.op.is<prim::Matmul>() && !spans_.contains(node.parents[1]) && at(node.parents[0]).centre.rank() == 1) {
            const Value stored = builder_[node.parents[1]];
            const Value weights = node.op.as<prim::Matmul>().transposed ? stored : dyn::transpose(stored);
            const Value differences = weights - dyn::broadcast_to(dyn::gather(weights, label), weights.dims());
            return dyn::sum(abs(differences) * dyn::broadcast_to(at(node.parents[0]).radius, weights.dims()), 1, 2);
        }
        const Value numbers = dyn::countdown(builder_, logits.radius.type());
        return where(numbers - dyn::gather(numbers, label), logits.radius + dyn::gather(logits.radius, label), 0);
    }

private:
    Span at(NodeId id) const {
        const auto found = spans_.find(id);
        return found != spans_.end() ? found->second : Span{builder_[id], builder_[id], builder_[id], {}};
    }

    template <class P>
    static Span rule(const P& primitive, const Node& node, const std::vector<Span>& in) {
        const auto applied = [&](Value Span::* part) {
            std::vector<Value> operands;
            for (const Span& x : in)
                operands.push_back(x.*part                      ? x.*part
                                   : x.centre.dtype().is_real() ? dyn::full_like(x.centre, 0)
                                                                : x.centre);
            return dyn::apply(node.op, operands);
        };
        if constexpr (std::same_as<P, prim::Add> || std::same_as<P, prim::Sub>) {
            const Value& a = in[0].radius;
            const Value& b = in[1].radius;
            return Span::about(applied(&Span::centre), a && b ? a + b : a ? a : b);
        } else if constexpr (prim::Bilinear<P> || std::same_as<P, prim::Mul>) {
            if (std::same_as<P, prim::Mul> && in[0].radius && in[1].radius) return sound_rule(primitive, node, in);
            // |ab - cd| <= r |b| + |c| s.
            const Value first = in[0].radius ? dyn::apply(node.op, {in[0].radius, in[1].size()}) : Value{};
            const Value second = in[1].radius ? dyn::apply(node.op, {abs(in[0].centre), in[1].radius}) : Value{};
            return Span::about(applied(&Span::centre), first && second ? first + second : first ? first : second);
        } else if constexpr (!prim::Pointwise<P> && !std::same_as<P, prim::BatchMean> && (P::moves || P::linear)) {
            return {applied(&Span::lower), applied(&Span::upper), applied(&Span::centre), applied(&Span::radius)};
        } else if constexpr (std::same_as<P, prim::Relu> || std::same_as<P, prim::Amax> ||
                             std::same_as<P, prim::Tanh> || std::same_as<P, prim::Sigmoid>) {
            return Span::between(applied(&Span::lower), applied(&Span::upper));
        } else {
            return sound_rule(primitive, node, in);
        }
    }

    template <class P>
    static Span sound_rule([[maybe_unused]] const P& primitive, const Node& node, const std::vector<Span>& in) {
        std::vector<bound::Bound> bounds;
        for (const Span& x : in) bounds.push_back({x.lower, x.upper, dyn::full_like(x.lower, 0)});
        bound::Bound result;
        if constexpr (prim::Expanding<P>) {
            result = enclose_row(primitive, bounds[0], node.type.dims.back());
        } else if constexpr (prim::Pointwise<P> && prim::Enclosing<P>) {
            result = prim::enclose_as<P>(node.op, bounds);
        } else {
            fail("'" + std::string{node.op.name()} + "' has no differentiable interval rule");
        }
        return Span::between(result.lower, result.upper);
    }

    Builder builder_;
    std::map<NodeId, Span> spans_;
    NodeId output_;
};

}  // namespace

std::pair<Value, Value> propagate(const Traced& function, const Value& lower, const Value& upper) {
    const Span output = Walk{function, lower, upper}.output();
    return {output.lower, output.upper};
}

Value worst_logits(const Traced& function, const Value& lower, const Value& upper, const Value& label) {
    const Walk walk{function, lower, upper};
    const Value centre = walk.output().centre;
    return centre - dyn::gather(centre, label) + walk.margin_radii(label);
}

}  // namespace tenon::verify::detail
