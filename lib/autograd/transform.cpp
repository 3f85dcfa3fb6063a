// The two sweeps. Every derivative formula is a primitive's own `push`, `pull` or `chain`.
#include "tenon/autograd/transform.hpp"

#include <range/v3/view/zip.hpp>

#include "autograd/paths.hpp"
#include "ir/rewrite.hpp"
#include "tenon/ir/passes.hpp"
#include "tenon/ops/primitives.hpp"

namespace tenon::autograd {
namespace {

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
    std::vector<Value> table(paths.size());
    for (const auto& [value, seed] : ranges::views::zip(at, seeds)) {
        require_type(seed.type(), value.type(), "the " + what);
        accumulate(table[paths.first(value).id()], paths.first(seed));
    }
    return table;
}

std::vector<Value> read(const Paths& paths, const std::vector<Value>& table, std::span<const Value> at) {
    const auto entry = [&](const Value& value) {
        const Value& found = table[paths.first(value).id()];
        return found ? found : dyn::full_like(value, 0);
    };
    return at | ranges::views::transform(entry) | ranges::to_vector;
}

template <class P>
Value push(const P& primitive, const prim::Site& at, std::vector<Value> tangents) {
    if (std::ranges::none_of(tangents, [](const Value& tangent) { return bool{tangent}; })) return {};
    if constexpr (std::same_as<P, prim::Div>) {
        // One quotient, not one for each operand: n sweeps would turn two into 2^n.
        if (tangents[1]) accumulate(tangents[0], -tangents[1] * at.out);
        return P::chain(at, 0, tangents[0]);
    } else if constexpr (P::linear) {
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
    const Paths paths{outputs, inputs, cotangents};
    std::vector<Value> table = seeded(paths, outputs, cotangents, "cotangent");
    for (auto id = paths.inner().rbegin(); id != paths.inner().rend(); ++id) {
        const Value cotangent = table[*id];
        if (!cotangent) continue;
        const std::vector<Value> in = paths.parents(*id);
        const prim::Site at{in, paths.builder()[*id]};
        for (std::size_t i = 0; i < in.size(); ++i) {
            if (!paths.depends_on_input(in[i])) continue;
            accumulate(table[in[i].id()], prim::All::visit<Value>(at.out.node().op, [&](const auto& primitive) {
                           return pull(primitive, at, i, cotangent);
                       }));
        }
    }
    return read(paths, table, inputs);
}

std::vector<Value> push_forward(std::span<const Value> outputs, std::span<const Value> inputs,
                                std::span<const Value> tangents) {
    if (outputs.empty()) return {};
    const Paths paths{outputs, inputs, tangents};
    std::vector<Value> table = seeded(paths, inputs, tangents, "tangent");
    for (const NodeId id : paths.inner()) {
        const std::vector<Value> in = paths.parents(id);
        const prim::Site at{in, paths.builder()[id]};
        const auto moving =
            in | ranges::views::transform([&](const Value& parent) { return table[parent.id()]; }) | ranges::to_vector;
        table[id] = prim::All::visit<Value>(at.out.node().op,
                                            [&](const auto& primitive) { return push(primitive, at, moving); });
    }
    return read(paths, table, outputs);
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
