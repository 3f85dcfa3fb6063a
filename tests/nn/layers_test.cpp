// Each layer against PyTorch, against its own eager form and its interval bounds, and stepped against whole.
#include "support/checks.hpp"
#include "support/oracles.hpp"
#include "tenon/scalars.hpp"
#include "tenon/tenon.hpp"

using namespace tenon;
using namespace tenon::nn;

namespace {

/// What tests/golden/layers.py wrote.
const files::NamedArrays& golden() {
    static const auto arrays = files::read_safetensors(TENON_LAYERS_GOLDEN);
    return arrays;
}

bool close(const Array& actual, const Array& expected) {
    const std::span values{expected.data<float>(), expected.size()};
    float scale = 1;
    for (const float value : values) scale = std::max(scale, std::abs(value));
    return actual.type() == expected.type() &&
           std::equal(values.begin(), values.end(), actual.data<float>(),
                      [&](float a, float b) { return std::abs(a - b) <= 2e-6F * scale; });
}

/// The arrays under `prefix`, which must have just the slots' names.
std::vector<Array> by_slot(const std::string& prefix, const std::vector<Slot>& slots) {
    CHECK(std::ranges::count_if(golden(), [&](const auto& entry) { return entry.first.starts_with(prefix); }) ==
          std::ssize(slots));
    std::vector<Array> arrays;
    for (const Slot& slot : slots) arrays.push_back(golden().at(prefix + slot.name));
    return arrays;
}

/// Bounds exist over narrow and wide boxes around `x`, and hold the exact results and shuffled executions.
void check_bounds(const Program& program, const Array& x) {
    verify::IntervalPlan bound{program, {}};
    test::Random random{1};
    for (const float radius : {0.0F, 0.01F, 2.0F}) {
        CAPTURE(radius);
        const auto moved = [&](float by) {
            return Array::build<float>(x.dims(), [&](float* out) {
                std::transform(x.data<float>(), x.data<float>() + x.size(), out, [&](float at) { return at + by; });
            });
        };
        const verify::Ends region{moved(-radius), moved(radius)};
        const verify::Ends bounds = bound(region);
        for (int trial = 0; trial < 4; ++trial) {
            const Array point = test::random_point(random, region);
            CHECK(test::within(test::shuffled_run(program, point, random)[program.outputs[0]], bounds));
            if (trial == 0) CHECK(test::ExactRun{program, {point}}.within(program.outputs[0], bounds));
        }
    }
}

template <std::size_t... Lengths, class Net>
auto check_layer(const std::string& name, const Net& net) {
    CAPTURE(name);
    using M = Model<Net, float, Shape<Lengths...>>;
    const auto saved = [&](const char* key) { return golden().at(name + "/" + key); };
    const std::vector<Slot> slots = slots_of(net);
    M model{net, typename M::State{by_slot(name + "/state/", slots)}};
    const auto x = M::Input::from(saved("x"));
    CHECK(close(model(x).array(), saved("y")));
    CHECK(Bound<Net, float, Array>{net, model.state().arrays().data()}(x) == model(x));

    const auto gradients = autograd::vjp(model, x, M::Output::from(saved("cotangent")));
    CHECK(close(gradients.input.array(), saved("x_gradient")));
    CHECK(std::ranges::equal(gradients.state.arrays(), by_slot(name + "/gradient/", slots), close));
    check_bounds(lower(model).program(), x.array());
    return model;
}

/// Stepping through a sequence gives the rows of the whole result, also after a reset.
template <class M>
void check_steps(const M& model, const typename M::Input& x) {
    Stream stream{model};
    for (int round = 0; round < 2; ++round, stream.reset()) {
        const auto rows = stack_leading<StepOf<M>::length>([&](std::size_t t) { return stream(x[t]); });
        CHECK(close(rows.array(), model(x).array()));
    }
}

const auto sequence = init::normal<Tensor<float, 5, 6>>(1);

}  // namespace

TEST_CASE("activations") {
    check_layer<3, 4>("relu", ReLU{});
    check_layer<3, 4>("tanh", Tanh{});
    check_layer<3, 4>("sigmoid", Sigmoid{});
    check_layer<3, 4>("softplus", Softplus{});
    check_layer<3, 4>("gelu", GELU{});
    check_layer<3, 4>("silu", SiLU{});
    check_layer<3, 4>("mish", Mish{});
    check_layer<3, 4>("leaky_relu", LeakyReLU{.slope = 0.2});
    check_layer<3, 4>("elu", ELU{.alpha = 1.5});
    check_layer<3, 4>("softmax", Softmax{});
    check_layer<3, 4>("softmax_0", Softmax<0>{});
    check_layer<3, 4>("log_softmax", LogSoftmax{});
}

TEST_CASE("dense layers, norms and blocks") {
    constexpr Linear<4, 2> narrow;
    check_layer<3, 4>("linear", narrow);
    check_layer<3, 4>("linear_no_bias", Linear<4, 2, {.bias = false}>{});
    check_layer<3, 4>("layer_norm", LayerNorm<4, 0.01>{});
    check_layer<3, 4>("rms_norm", RMSNorm<4>{});
    check_layer<3, 4>("residual", Residual{Sequential{Linear<4, 4>{}, Tanh{}}});
    check_layer<3, 4>("shortcut", Residual{narrow, narrow});
    check_layer<3, 4>("concat", Branches{merge::Concat<1>{}, narrow, Linear<4, 4>{}});
    check_layer<3, 4>("multiply", Branches{merge::Multiply{}, narrow, narrow});
}

TEST_CASE("convolution and pooling") {
    check_layer<4, 7>("conv1d", Conv1d<4, 2, 3, {.stride = 2, .padding = 2, .dilation = 2, .groups = 2}>{});
    check_layer<4, 5, 6>("conv2d", Conv2d<4, 2, 3, {.padding = 1}>{});
    check_layer<4, 5, 6>(
        "conv2d_options",
        Conv2d<4, 6, {2, 3}, {.stride = {2, 1}, .padding = {1, 2}, .dilation = {1, 2}, .groups = 2, .bias = false}>{});
    check_layer<4, 7>("conv_transpose1d", ConvTranspose1d<4, 3, 3, {.stride = 2, .padding = 1, .output_padding = 1}>{});
    check_layer<4, 5, 6>(
        "conv_transpose2d",
        ConvTranspose2d<4, 2, {3, 2},
                        {.stride = 2, .padding = 1, .output_padding = {0, 1}, .dilation = 2, .groups = 2}>{});
    check_layer<4, 7>("max_pool1d", MaxPool1d<3, {.stride = 2, .padding = 1, .dilation = 2}>{});
    check_layer<4, 5, 6>("max_pool2d", MaxPool2d<2>{});
    check_layer<4, 5, 6>("max_pool2d_options", MaxPool2d<{3, 2}, {.stride = {2, 1}, .padding = 1}>{});
    check_layer<4, 7>("avg_pool1d", AvgPool1d<2>{});
    check_layer<4, 5, 6>("avg_pool2d", AvgPool2d<3, {.stride = 2, .padding = 1}>{});
    check_layer<4, 7>("global_max_pool1d", GlobalMaxPool1d{});
    check_layer<4, 5, 6>("global_max_pool2d", GlobalMaxPool2d{});
    check_layer<4, 7>("global_avg_pool1d", GlobalAvgPool1d{});
    check_layer<4, 5, 6>("global_avg_pool2d", GlobalAvgPool2d{});
}

TEST_CASE("recurrent layers") {
    check_steps(check_layer<5, 6>("rnn", RNN<6, 3>{}), sequence);
    check_steps(check_layer<5, 6>("gru", GRU<6, 3>{}), sequence);
    check_steps(check_layer<5, 6>("lstm", LSTM<6, 3>{}), sequence);
    check_layer<5, 6>("last_step", LastStep{});
}

TEST_CASE("attention") {
    check_layer<5, 6>("attention", MultiHeadAttention<6, 2>{});
    check_layer<5, 6>("transformer", TransformerBlock<6, 2, 8>{});
    check_steps(check_layer<5, 6>("positions", PositionalEmbedding<7, 6>{}), sequence);
    check_steps(check_layer<5, 6>("causal_attention", MultiHeadAttention<6, 2, {.causal = true}>{}), sequence);
    check_steps(check_layer<5, 6>("causal_transformer", TransformerBlock<6, 2, 8, {.causal = true}>{}), sequence);
}

TEST_CASE("software binary32 gives the hardware's bits") {
    constexpr Sequential net{Conv1d<5, 5, 3, {.padding = 1}>{},
                             ELU{},
                             TransformerBlock<6, 2, 8, {.causal = true}>{},
                             LSTM<6, 4>{},
                             RMSNorm<4>{},
                             AvgPool1d<2>{}};
    CHECK(cast<float>(build<Binary32, 5, 6>(net, 1)(cast<Binary32>(sequence))) == build<float, 5, 6>(net, 1)(sequence));
}

TEST_CASE("a full cache forgets its oldest entry") {
    const auto model = build<float, 5, 6>(MultiHeadAttention<6, 2, {.causal = true}>{}, 1);
    Stream stream{model};
    stream(Tensor<float, 6>::ones());
    for (std::size_t t = 0; t < 4; ++t) stream(sequence[t]);
    CHECK(close(stream(sequence[4]).array(), model(sequence)[4].array()));
}

TEST_CASE("a stream of tokens stops where the positions end") {
    const auto model = build<float, 2>(Sequential{Embedding<3, 6>{}, PositionalEmbedding<2, 6>{}}, 1);
    Stream stream{model};
    stream(Tensor<int>{2});
    CHECK(stream(Tensor<int>{0}) == model(Tensor<int, 2>{2, 0})[1]);
    CHECK_THROWS_WITH_AS(stream(Tensor<int>{1}), "the model has positions for 2 steps; reset the stream", Error);
}

TEST_CASE("one step of a nested model is a graph") {
    const auto model =
        build<float, 5, 6>(Sequential{Residual{GRU<6, 6>{}}, LSTM<6, 3>{}, LastStep{}, Linear<3, 2>{}}, 1);
    using Carried = Tensor<float, 6 + 2 * 3>;
    const Graph<std::tuple<Tensor<float, 2>, Carried>(Tensor<float, 6>, Carried)> step = lower_step(model);
    Tensor<float, 2> y;
    Carried memory;
    for (std::size_t t = 0; t < 5; ++t)
        std::tie(y, memory) = ir::Interpreter<float>{Policy::checked_cpu()}.eval(step, sequence[t], memory);
    CHECK(y == model(sequence));
}

TEST_CASE("a long recurrence has a gradient of n log n size") {
    const auto elements = []<std::size_t Length>(Shape<Length> /*shape*/) {
        const auto model = build<float, Length, 2>(RNN<2, 2>{}, 1);
        const auto graph = autograd::gradient(trace<Tensor<float, Length, 2>>([&](auto x) { return sum(model(x)); }));
        std::size_t count = 0;
        for (const Node& node : ir::simplify(graph.program()).nodes) count += node.type.dims.size();
        return count;
    };
    CHECK(elements(Shape<256>{}) < 6 * elements(Shape<64>{}));
}

TEST_CASE("names, and PyTorch's order of the state") {
    std::string names;
    for (const Slot& slot : slots_of(TransformerBlock<6, 2, 8>{})) names += slot.name + " ";
    CHECK(names ==
          "self_attn.in_proj_weight self_attn.in_proj_bias self_attn.out_proj.weight self_attn.out_proj.bias "
          "linear1.weight linear1.bias linear2.weight linear2.bias norm1.weight norm1.bias norm2.weight norm2.bias ");
    CHECK(Conv2d<3, 16, {5, 3}>::name() == "Conv2d(3, 16, 5x3)");
    CHECK(MaxPool1d<2>::name() == "MaxPool1d(2)");
    const auto weight = get<0>(build<float, 4, 5, 5>(Conv2d<4, 32, 5>{}, 1).state());
    CHECK(amax(abs(weight)).item() == doctest::Approx(0.1).epsilon(0.001));
}
