// Each transform calls its function on aliases of the point, sweeps, and takes the aliases out again.
#include "tenon/autograd/calculus.hpp"

#include "autograd/paths.hpp"
#include "ir/rewrite.hpp"
#include "tenon/autograd/transform.hpp"
#include "tenon/ir/passes.hpp"
#include "tenon/ops/primitives/training.hpp"
#include "tenon/ops/primitives/views.hpp"

namespace tenon::autograd::untyped {
namespace {

Values aliases(Values values) {
    for (Value& value : values) value = dyn::apply(prim::Alias{}, {value});
    return values;
}

/// How some values depend on `variables`, as a graph of its own without repeated nodes.
class Closure {
public:
    Closure(const Values& results, const Values& variables) : builder_{results[0].builder()} {
        const Paths paths{results, variables, {}, Paths::Through::any};
        const Builder inside;
        Values copies(paths.size());
        for (const Value& variable : variables) copies[variable.id()] = inside.input(variable.type());
        const auto copies_of = [&](Values values) {
            for (Value& value : values) {
                Value& copy = copies[paths.first(value).id()];
                if (!copy) copy = inside.input(captured_.emplace_back(paths.first(value)).type());
                value = copy;
            }
            return values;
        };
        for (const NodeId id : paths.inner())
            copies[id] = ir::copy_node(inside, builder_.node(id), copies_of(paths.parents(id)));
        program_ = inside.finish(copies_of(results));
    }

    /// The results at other values of the variables, or at `size` of them at once.
    Values at(Values arguments) const { return ir::call(program_, builder_, with_captured(std::move(arguments))); }
    Values at_each(Values arguments, std::size_t size) const {
        // It would take these values for the samples of a training step.
        if (std::ranges::any_of(program_.nodes, [](const Node& node) { return node.op.is<prim::BatchMean>(); }))
            fail("there is no Jacobian for one sample through batch statistics, such as batch norm's in training");
        return ir::call_batched(program_, builder_, with_captured(std::move(arguments)), size);
    }

private:
    Values with_captured(Values arguments) const {
        arguments.insert(arguments.end(), captured_.begin(), captured_.end());
        return arguments;
    }

    Builder builder_;
    Values captured_;
    Program program_;
};

/// `sweep(results, variables)`. The aliases keep this derivative apart from those around it. Once they are gone,
/// an enclosing sweep sees which work this call shares with others.
Values transform(const Function& function, const Values& at,
                 const std::function<Values(const Values&, const Values&)>& sweep) {
    const Values variables = aliases(at);
    const Values results = sweep(function(variables), variables);
    return results.empty() ? results : Closure{results, variables}.at(at);
}

const Value& only(const Values& results) {
    if (results.size() != 1) fail("the function must have one result, not " + std::to_string(results.size()));
    return results[0];
}

/// The linear map `sweep` of each unit vector in the shape of `like`, along a new leading axis.
Values on_basis(const Value& like, const std::function<Values(const Values&)>& sweep) {
    const std::size_t size = like.dims().size();
    const Value ones = dyn::full(like.builder(), {like.dtype(), {size}}, 1);
    const Value basis = dyn::reshape(dyn::embed(ones, 0, 0, size * size, size + 1), Dims{size} + like.dims());
    const Values seed = aliases({dyn::full_like(like, 0)});
    return Closure{sweep(seed), seed}.at_each({basis}, size);
}

Values jacobian_sweep(const Values& results, const Values& variables) {
    const Value& y = only(results);
    Values blocks;
    if (variables.size() == 1 && variables[0].dims().size() < y.dims().size()) {
        const Value columns =
            on_basis(variables[0], [&](const Values& seed) { return push_forward(results, variables, seed); })[0];
        blocks = {dyn::transpose(dyn::reshape(columns, {columns.dims()[0], y.dims().size()}))};
    } else if (!variables.empty()) {
        blocks = on_basis(y, [&](const Values& seed) { return pull_back(results, seed, variables); });
    }
    for (std::size_t i = 0; i < blocks.size(); ++i) blocks[i] = dyn::reshape(blocks[i], y.dims() + variables[i].dims());
    return blocks;
}

}  // namespace

Values vjp(const Function& function, const Values& at, const Values& cotangents) {
    return transform(function, at, [&](const Values& y, const Values& x) { return pull_back(y, cotangents, x); });
}

Values jvp(const Function& function, const Values& at, const Values& tangents) {
    return transform(function, at, [&](const Values& y, const Values& x) { return push_forward(y, x, tangents); });
}

Values value_and_grad(const Function& function, const Values& at) {
    return transform(function, at, [](const Values& y, const Values& x) {
        Values results = gradients(only(y), x);
        results.insert(results.begin(), y[0]);
        return results;
    });
}

Function gradient_of(Function function) {
    return [function = std::move(function)](std::span<const Value> at) {
        return transform(function, {at.begin(), at.end()},
                         [](const Values& y, const Values& x) { return gradients(only(y), x); });
    };
}

Values jacobian(const Function& function, const Values& at) { return transform(function, at, jacobian_sweep); }

Function derivative_of(Function function, Values directions) {
    // Derivatives commute, and sweeps in one direction share their nodes only if they follow each other.
    std::ranges::sort(directions, {}, &Value::id);
    return [function = std::move(function), directions = std::move(directions)](std::span<const Value> at) {
        if (at.empty()) fail("a derivative needs an argument");
        return transform(function, {at.begin(), at.end()}, [&](Values y, const Values& x) {
            for (const Value& direction : directions) y = push_forward(y, std::span{x}.last(1), {&direction, 1});
            return y;
        });
    };
}

}  // namespace tenon::autograd::untyped
