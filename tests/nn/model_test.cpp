// Models, their state, and lowering.
#include "support/checks.hpp"
#include "tenon/tenon.hpp"

using namespace tenon;

namespace {

/// A user's layer, with a parameter and a child.
struct Gated {
    static constexpr auto parts() {
        return nn::parts(nn::Parameter<2>{"gate", init::Scheme::constant(3)}, nn::Child{"inner", nn::Linear<2, 2>{}});
    }
    static auto forward(const auto& x, const auto& gate, const auto& inner) { return gate * inner(x); }
};

using Pair = Tensor<float, 2>;

}  // namespace

TEST_CASE("state is in order, has PyTorch's names, and is never tied") {
    constexpr nn::Linear<2, 2> linear;
    const auto model = nn::build<float, 1, 2>(nn::Sequential{nn::Flatten{}, linear, linear, Gated{}}, 5);
    std::string names;
    for (const nn::Slot& slot : nn::slots_of(model.net())) names += slot.name + " ";
    CHECK(names == "1.weight 1.bias 2.weight 2.bias 3.gate 3.inner.weight 3.inner.bias ");
    CHECK(get<0>(model.state()) != get<2>(model.state()));
    CHECK(get<4>(model.state()) == Pair{3, 3});
    CHECK(test::text(lower(model)).find("parameter 3.inner.weight : float32[2, 2]") != std::string::npos);
}

TEST_CASE("a model, its graph and its eager layers give the same bits") {
    constexpr auto net = nn::Sequential{nn::Linear<300, 2>{}, nn::ReLU{}, Gated{}};
    const auto model = nn::build<float, 4, 300>(nn::Linear<300, 2>{}, 1);
    const auto x = init::uniform<Tensor<float, 4, 300>>(2);
    CHECK(model(x) == ir::Interpreter<float>{backend::Profile::checked_cpu()}.eval(lower(model), x));
    const auto deep = nn::build<float, 300>(net, 1);
    CHECK(deep(x[0]) ==
          nn::Bound<std::remove_const_t<decltype(net)>, float, Array>{net, deep.state().arrays().data()}(x[0]));
}

TEST_CASE("lowering with a chosen state") {
    const auto model = nn::build<float, 2>(nn::Linear<2, 1>{}, 1);
    using State = decltype(model)::State;
    const State chosen{Tensor<float, 1, 2>{{2, 3}}, Tensor<float, 1>{1}};
    CHECK(compile(lower(model, chosen))(Pair{1, 10})[0] == 33);
    const auto [weight, bias] = chosen;
    CHECK_THROWS_WITH((State{std::vector{bias.array(), bias.array()}}),
                      "state tensor 0 is float32[1], but float32[1, 2] is expected");
}
