// usage: layers [SIMD]    Each layer's forward pass, and that with its backward pass, as Plans.
// peers/wide.py has the same cases.
#include <tenon/tenon.hpp>

#include "timing.hpp"

using namespace tenon;
using namespace tenon::nn;

namespace {

/// The result for a batch; with `backward`, also its pullback to the real inputs and the parameters.
Program pass_of(const Program& sample, std::size_t batch, bool backward) {
    const Builder builder;
    std::vector<Value> inputs;
    for (const NodeId id : sample.inputs) {
        const Type& type = sample.nodes[id].type;
        inputs.push_back(builder.input({type.dtype, (id == sample.inputs[0] ? Dims{batch} : Dims{}) + type.dims}));
    }
    std::vector<Value> results = ir::call_batched(sample, builder, inputs, batch);
    std::erase_if(inputs, [](const Value& input) { return !input.dtype().is_real(); });
    if (backward) std::ranges::copy(autograd::pull_back(results, results, inputs), std::back_inserter(results));
    return builder.finish(results);
}

void time_passes(const std::string& name, Program sample, const backend::Options& options) {
    // The weights are arguments, as in training: nothing is packed ahead.
    std::vector<Array> weights;
    for (NodeId id = 0; id < sample.nodes.size(); ++id) {
        Node& node = sample.nodes[id];
        if (!node.op.is<source::Parameter>() || node.name.find("running_") != std::string::npos) continue;
        weights.push_back(std::exchange(node.value, {}));
        node.op = source::Input{};
        sample.inputs.push_back(id);
    }
    for (const std::size_t batch : {1U, 7U, 512U}) {
        for (const bool backward : {false, true}) {
            const std::string label = name + "/" + std::to_string(batch) + (backward ? "/backward" : "/forward");
            if (!bench::wanted(label)) continue;
            const Program pass = pass_of(sample, batch, backward);
            const Type& type = pass.nodes[pass.inputs[0]].type;
            Array x;
            visit_builtin(type.dtype, [&]<class T>(T /*zero*/) {
                const auto scheme = Real<T> ? init::Scheme::uniform(-1, 1) : init::Scheme::uniform(0, 100);
                x = Array::build<T>(type.dims, [&](T* out) { scheme.fill(out, type.dims, 2); });
            });
            std::vector<const void*> inputs{x.block().get()};
            for (const Array& array : weights) inputs.push_back(array.block().get());
            backend::Executable plan{pass, options};
            bench::time(label, [&] { return plan.run(inputs); });
        }
    }
}

}  // namespace

int main(int argc, char** argv) {
    const backend::Options options{.simd = argc > 1 ? argv[1] : ""};
    const auto time = [&](const std::string& name, const auto& model) {
        time_passes(name, lower(model).program(), options);
    };
    time("linear-37", build<float, 100>(Linear<100, 37>{}, 1));
    time("linear-1000", build<float, 1000>(Linear<1000, 1000>{}, 1));
    time("linear-float64", build<double, 1000>(Linear<1000, 100>{}, 1));
    time("conv1d", build<float, 7, 100>(Conv1d<7, 37, 5>{}, 1));
    time("conv2d-3", build<float, 3, 20, 20>(Conv2d<3, 37, 3, {.padding = 1}>{}, 1));
    time("conv2d-37", build<float, 37, 10, 10>(Conv2d<37, 37, 3, {.padding = 1}>{}, 1));
    time("conv2d-float64", build<double, 7, 10, 10>(Conv2d<7, 37, 3>{}, 1));
    time("depthwise", build<float, 37, 10, 10>(Conv2d<37, 37, 3, {.padding = 1, .groups = 37}>{}, 1));
    time("conv-transpose", build<float, 37, 7, 7>(ConvTranspose2d<37, 20, 4, {.stride = 2}>{}, 1));
    time("max-pool", build<float, 7, 37, 37>(MaxPool2d<3, {.stride = 2}>{}, 1));
    time("avg-pool", build<float, 7, 37, 37>(AvgPool2d<2>{}, 1));
    time("layer-norm", build<float, 1000>(LayerNorm<1000>{}, 1));
    time("batch-norm", build<float, 37, 10, 10>(BatchNorm2d<37>{}, 1));
    time("gelu", build<float, 1000>(GELU{}, 1));
    time("softmax", build<float, 1000>(Softmax{}, 1));
    time("embedding", build<float, 37>(Embedding<1000, 100>{}, 1));
    time("gru", build<float, 10, 37>(GRU<37, 100>{}, 1));
    time("lstm", build<float, 10, 37>(LSTM<37, 100>{}, 1));
    time("attention", build<float, 10, 100>(MultiHeadAttention<100, 4>{}, 1));
}
