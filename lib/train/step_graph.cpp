// Batching, differentiating, clipping and updating.
#include "train/step_graph.hpp"

#include "tenon/autograd/transform.hpp"
#include "train/settings.hpp"

namespace tenon::train {
namespace {

/// Inputs for the state of `sample`, and for `size` of its fields.
std::vector<Value> batch_inputs(const nn::Problem& problem, const Program& sample, const Builder& builder,
                                std::size_t size) {
    std::vector<Value> inputs;
    for (std::size_t i = 0; i < problem.slots.size() + problem.fields.size(); ++i) {
        const Node& node = sample.nodes[sample.inputs[i]];
        const Dims leading = i < problem.slots.size() ? Dims{} : Dims{size};
        inputs.push_back(builder.input({node.type.dtype, leading + node.type.dims}, node.name));
    }
    return inputs;
}

void clip(std::vector<Value>& gradients, const Options& options) {
    if (const std::optional<double> limit = options.clip_value) {
        optim::require_setting("clip_value", *limit);
        for (Value& gradient : gradients) gradient = min(max(gradient, -*limit), *limit);
    }
    if (const std::optional<double> limit = options.clip_norm) {
        optim::require_setting("clip_norm", *limit);
        Value squares;
        for (const Value& gradient : gradients) {
            const Value own = dyn::sum(square(gradient));
            squares = squares ? squares + own : own;
        }
        const Value scale = min(*limit / (sqrt(squares) + 1e-6), 1);
        for (Value& gradient : gradients) gradient = scale * gradient;
    }
}

}  // namespace

Program loss_graph(const nn::Problem& problem, std::size_t size) {
    const Program sample = problem.evaluation();
    const Builder builder;
    const std::vector<Value> inputs = batch_inputs(problem, sample, builder, size);
    return builder.finish(std::array{dyn::sum(ir::call_batched(sample, builder, inputs, size)[0])});
}

Program step_graph(const nn::Problem& problem, std::size_t size, const optim::Rule& optimizer, const Options& options) {
    const Program sample = problem.training();
    const Builder builder;
    std::vector<Value> inputs = batch_inputs(problem, sample, builder, size);
    inputs.push_back(builder.input({dtype_of<int>, {size, 2}}));
    inputs.push_back(builder.number(static_cast<double>(size), problem.dtype));
    inputs.push_back(builder.input({problem.dtype, {}}));
    const std::vector<Value> batched = ir::call_batched(sample, builder, inputs, size);
    const Value total = dyn::sum(batched[0]);

    std::vector<Value> results;
    std::vector<Value> parameters;
    std::vector<std::size_t> places;
    for (const nn::Slot& slot : problem.slots) {
        const std::size_t place = results.size();
        if (slot.role == nn::Role::parameter) {
            places.push_back(place);
            parameters.push_back(inputs[place]);
            results.push_back(inputs[place]);
        } else {
            results.push_back(dyn::reshape(dyn::slice(batched[1 + place], 0, 0, 1), slot.dims));  // all samples agree
        }
    }
    if (parameters.empty()) fail("the model has no parameters to train");
    std::vector<Value> gradients = autograd::gradients(total / size, parameters);
    clip(gradients, options);

    const std::size_t moments = optimizer.moments.size();
    for (const Value& parameter : parameters) {
        for (std::size_t i = 0; i < moments; ++i) results.push_back(builder.input(parameter.type()));
    }
    std::vector<Value> coefficients(optimizer.coefficients);
    for (Value& coefficient : coefficients) coefficient = builder.input({problem.dtype, {}});
    for (std::size_t i = 0; i < parameters.size(); ++i) {
        if (optimizer.search) {
            results[places[i]] = gradients[i];
        } else {
            optimizer.update(results[places[i]], gradients[i],
                             std::span{results}.subspan(problem.slots.size() + i * moments, moments), coefficients);
        }
    }
    results.push_back(total);
    return builder.finish(results);
}

}  // namespace tenon::train
