// A network solves Burgers' equation u_t + u u_x = viscosity u_xx from the equation alone, with no example of u.
#include <iostream>
#include <tenon/tenon.hpp>

#include "flags.hpp"

using namespace tenon;

namespace {

using Place = Tensor<float, 2>;  // x in [-1, 1], and t in [0, 1]

constexpr double pi = std::numbers::pi;
constexpr double viscosity = 0.05;

/// Whatever the network does, this starts as -sin(pi x) and is 0 at both ends.
auto velocity(const auto& net, const auto& at) {
    const auto x = slice<0, 0, 1>(at);
    const auto t = slice<0, 1, 1>(at);
    return t * (1 - square(x)) * net(at) - (1 - t) * sin(pi * x);
}

/// The exact solution, as the Cole-Hopf transform gives it: a weighted mean over the starting points.
double exact(double x, double t) {
    const auto from =
        Tensor<double, 401>::generate([&](std::size_t i) { return x + static_cast<double>(i) / 100 - 2; });
    const auto cost = square(x - from) / (2 * t) + cos(pi * from) / pi;
    return dot(softmax(-cost / (2 * viscosity)), (x - from) / t).item();
}

void lesson(const example::Flags& flags) {
    const auto residual = [](auto net, auto at) {
        using autograd::derivative;
        const auto u = [&](auto place) { return velocity(net, place); };
        const Place x{1, 0};
        const Place t{0, 1};
        return square(derivative(u, at, {t}) + u(at) * derivative(u, at, {x}) - viscosity * derivative(u, at, {x, x}));
    };
    constexpr nn::Sequential net{nn::Linear<2, 32>{},  nn::Tanh{}, nn::Linear<32, 32>{}, nn::Tanh{},
                                 nn::Linear<32, 32>{}, nn::Tanh{}, nn::Linear<32, 1>{}};
    const auto places = concat<1>(init::uniform<Tensor<float, 4096, 1>>(flags.seed, -1, 1),
                                  init::uniform<Tensor<float, 4096, 1>>(flags.seed + 1, 0, 1));
    const Trainer trainer{nn::build<float, 2>(net, flags.seed), residual, optim::Adam{.lr = 0.003}};
    const auto trained =
        trainer.train(data::from_tensors(places),
                      flags.applied_to({.samples_per_step = 256, .schedule = optim::Cosine{flags.steps}}));
    flags.print(trained);

    for (const double x : {-0.75, -0.5, -0.25, -0.1, 0.1, 0.5}) {
        std::cout << "u(" << x << ", 0.5) = " << velocity(trained.model, Place{x, 0.5})[0] << ", exactly "
                  << exact(x, 0.5) << '\n';
    }
}

}  // namespace

int main(int argc, char** argv) {
    return example::run(argc, argv,
                        {.about = "Solves Burgers' equation with a physics-informed network.", .steps = 4000}, lesson);
}
