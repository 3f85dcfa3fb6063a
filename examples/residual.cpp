// A network solves the heat equation, and its residual is bounded at every point of the domain, not only at samples.
#include <iostream>
#include <tenon/tenon.hpp>

#include "flags.hpp"

using namespace tenon;

namespace {

using Place = Tensor<float, 2>;  // x and t, both in [0, 1]

/// u_t - u_xx / 10, for a u that starts as sin(pi x) and is 0 at both ends, whatever the network does.
auto residual(const auto& net, const auto& at) {
    const auto u = [&](auto place) {
        const auto x = slice<0, 0, 1>(place);
        return sin(std::numbers::pi * x) + slice<0, 1, 1>(place) * (x - square(x)) * net(place);
    };
    const Place x{1, 0};
    return autograd::derivative(u, at, {Place{0, 1}}) - 0.1 * autograd::derivative(u, at, {x, x});
}

void lesson(const example::Flags& flags) {
    constexpr nn::Sequential net{nn::Linear<2, 16>{}, nn::Tanh{}, nn::Linear<16, 16>{}, nn::Tanh{},
                                 nn::Linear<16, 1>{}};
    const Trainer trainer{nn::build<float, 2>(net, flags.seed), [](auto u, auto at) { return square(residual(u, at)); },
                          optim::Adam{.lr = 0.01}};
    const auto trained =
        trainer.train(data::from_tensors(init::uniform<Tensor<float, 4096, 2>>(flags.seed, 0, 1)),
                      flags.applied_to({.samples_per_step = 128, .schedule = optim::Cosine{flags.steps}}));
    flags.print(trained);

    const auto graph = trace<Place>([&](auto at) { return residual(trained.model, at); });
    const auto samples = init::uniform<Tensor<float, 65536, 2>>(flags.seed + 1, 0, 1);
    const float sampled = amax(abs(compile(batch<65536>(graph))(samples))).item();

    const auto range = verify::range(graph, verify::Box{Place{0, 0}, Place{1, 1}}, sampled / 2,
                                     {.seed = flags.seed, .backend = flags.backend});
    const float proved = std::max(-range.bounds.lower[0], range.bounds.upper[0]);
    std::cout << "largest residual at 65,536 samples: " << sampled << '\n'
              << "proved over the whole domain:       " << proved << ", or " << proved / sampled << " times that\n";
    if (!range.tight) fail("the bound is not tight: " + range.reason);
}

}  // namespace

int main(int argc, char** argv) {
    return example::run(argc, argv,
                        {.about = "Bounds a physics-informed network's residual everywhere.", .steps = 4000}, lesson);
}
