// The two sweeps. Every derivative formula is a primitive's own `push`, `pull` or `chain`.
#include "tenon/autograd/transform.hpp"

#include <range/v3/view/filter.hpp>
#include <range/v3/view/zip.hpp>

#include "ir/rewrite.hpp"
#include "tenon/ir/passes.hpp"
#include "tenon/ops/primitives.hpp"

namespace tenon::autograd {
namespace {

/// The nodes that lie on a path from an input to an output.
struct Paths {
    Builder builder;
    std::size_t size = 0;
    std::vector<NodeId> inner;  ///< In order, without the inputs.
    std::vector<bool> active;   ///< Whether a node depends on an input.

    Paths(std::span<const Value> outputs, std::span<const Value> inputs) : builder{outputs[0].builder()} {
        for (const auto values : {outputs, inputs}) {
            for (const Value& value : values) {
                builder.require_own(value);
                size = std::max(size, value.id() + 1);
            }
        }
        active.resize(size);
        for (const Value& input : inputs) {
            if (!input.dtype().is_real()) fail("there is no derivative with respect to " + to_string(input.type()));
            active[input.id()] = true;
        }
        std::vector<NodeId> reached;
        for (NodeId id = 0; id < size; ++id) {
            const Node& node = builder.node(id);
            if (active[id] || !node.type.dtype.is_real()) continue;
            active[id] = std::ranges::any_of(node.parents, [&](NodeId parent) { return active[parent]; });
            if (active[id]) reached.push_back(id);
        }
        std::vector<bool> needed(size);
        for (const Value& output : outputs) needed[output.id()] = true;
        for (auto id = reached.rbegin(); id != reached.rend(); ++id) {
            if (!needed[*id]) continue;
            for (const NodeId parent : builder.node(*id).parents) needed[parent] = true;
        }
        inner = reached | ranges::views::filter([&](NodeId id) { return needed[id]; }) | ranges::to_vector;
    }

    std::vector<Value> parents(NodeId id) const {
        return builder.node(id).parents | ranges::views::transform([&](NodeId parent) { return builder[parent]; }) |
               ranges::to_vector;
    }
};

/// An empty value is zero.
void accumulate(Value& total, const Value& part) {
    if (part) total = total ? total + part : part;
}

/// A table with `seeds` at the nodes `at`.
std::vector<Value> seeded(const Paths& paths, std::span<const Value> at, std::span<const Value> seeds,
                          const std::string& what) {
    if (at.size() != seeds.size())
        fail("there are " + std::to_string(seeds.size()) + " " + what + "s for " + std::to_string(at.size()) +
             " values");
    std::vector<Value> table(paths.size);
    for (const auto& [value, seed] : ranges::views::zip(at, seeds)) {
        paths.builder.require_own(seed);
        require_type(seed.type(), value.type(), "the " + what);
        accumulate(table[value.id()], seed);
    }
    return table;
}

std::vector<Value> read(const std::vector<Value>& table, std::span<const Value> at) {
    const auto entry = [&](const Value& value) {
        return table[value.id()] ? table[value.id()] : dyn::full_like(value, 0);
    };
    return at | ranges::views::transform(entry) | ranges::to_vector;
}

template <class P>
Value push(const P& primitive, const prim::Site& at, std::vector<Value> tangents) {
    if (std::ranges::none_of(tangents, [](const Value& tangent) { return bool{tangent}; })) return {};
    if constexpr (P::linear) {
        for (std::size_t i = 0; i < P::arity; ++i) {
            if (!tangents[i]) tangents[i] = at.in[i].dtype().is_real() ? dyn::full_like(at.in[i], 0) : at.in[i];
        }
        return dyn::apply(primitive, tangents);
    } else {
        Value total;
        for (std::size_t i = 0; i < P::arity; ++i) {
            if (!tangents[i]) continue;
            if constexpr (prim::Pointwise<P>) {
                accumulate(total, P::chain(at, i, tangents[i]));
            } else {
                accumulate(total, primitive.push(at, i, tangents[i]));
            }
        }
        return total;
    }
}

template <class P>
Value pull(const P& primitive, const prim::Site& at, std::size_t i, const Value& cotangent) {
    if constexpr (prim::Pointwise<P>) {
        return P::chain(at, i, cotangent);
    } else {
        return primitive.pull(at, i, cotangent);
    }
}

}  // namespace

std::vector<Value> pull_back(std::span<const Value> outputs, std::span<const Value> cotangents,
                             std::span<const Value> inputs) {
    if (outputs.empty()) fail("a pullback needs at least one output");
    const Paths paths{outputs, inputs};
    std::vector<Value> table = seeded(paths, outputs, cotangents, "cotangent");
    for (auto id = paths.inner.rbegin(); id != paths.inner.rend(); ++id) {
        const Value cotangent = table[*id];
        if (!cotangent) continue;
        const std::vector<Value> in = paths.parents(*id);
        const prim::Site at{in, paths.builder[*id]};
        for (std::size_t i = 0; i < in.size(); ++i) {
            if (!paths.active[in[i].id()]) continue;
            accumulate(table[in[i].id()], prim::All::visit<Value>(at.out.node().op, [&](const auto& primitive) {
                           return pull(primitive, at, i, cotangent);
                       }));
        }
    }
    return read(table, inputs);
}

std::vector<Value> push_forward(std::span<const Value> outputs, std::span<const Value> inputs,
                                std::span<const Value> tangents) {
    if (outputs.empty()) return {};
    const Paths paths{outputs, inputs};
    std::vector<Value> table = seeded(paths, inputs, tangents, "tangent");
    for (const NodeId id : paths.inner) {
        const std::vector<Value> in = paths.parents(id);
        const prim::Site at{in, paths.builder[id]};
        const Node& node = at.out.node();
        table[id] = prim::All::visit<Value>(
            node.op, [&](const auto& primitive) { return push(primitive, at, ir::pick(table, node.parents)); });
    }
    return read(table, outputs);
}

std::vector<Value> gradients(const Value& output, std::span<const Value> inputs) {
    if (output.dims().size() != 1) fail("a gradient is of one number, not of " + to_string(output.type()));
    return pull_back(std::array{output}, std::array{dyn::full_like(output, 1)}, inputs);
}

Program gradient(const Program& program) {
    if (program.outputs.size() != 1)
        fail("a gradient is of one output, not of " + std::to_string(program.outputs.size()));
    const Builder builder;
    std::vector<Value> inputs = ir::inputs_like(program, builder);
    const Value output = ir::call(program, builder, inputs)[0];
    std::erase_if(inputs, [](const Value& input) { return !input.dtype().is_real(); });
    return builder.finish(gradients(output, inputs));
}

}  // namespace tenon::autograd
