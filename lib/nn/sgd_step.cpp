// One step of gradient descent, as a graph for the interpreter.
#include "tenon/nn/sgd_step.hpp"

#include "ir/rewrite.hpp"
#include "tenon/autograd/transform.hpp"
#include "tenon/ir/execution.hpp"

namespace tenon::nn {

std::vector<Array> detail::sgd_step(const Problem& problem, const ir::Arithmetic& reals,
                                    const std::vector<Array>& rest) {
    const Program loss = problem.evaluation();
    const Builder builder;
    std::vector<Value> state = ir::inputs_like(loss, builder);
    const Value value = ir::call(loss, builder, state)[0];
    state.resize(problem.slots.size());
    const Value rate = builder.input({problem.dtype, {}});
    const std::vector<Value> gradients = autograd::gradients(value, state);
    for (std::size_t i = 0; i < state.size(); ++i) {
        if (problem.slots[i].role == Role::parameter) state[i] = state[i] - rate * gradients[i];
    }

    const Program step = builder.finish(state);
    std::vector<Array> arguments = problem.state;
    arguments.insert(arguments.end(), rest.begin(), rest.end());
    return ir::pick(ir::evaluate(step, reals, Policy::reference(), arguments), step.outputs);
}

}  // namespace tenon::nn
