// Derivatives: of functions, of other derivatives, and of models.
#include <iostream>
#include <tenon/tenon.hpp>

#include "flags.hpp"

using namespace tenon;
using namespace tenon::autograd;

namespace {

using Pair = Tensor<double, 2>;

void lesson(const example::Flags& flags) {
    // Rosenbrock's valley. A generic lambda computes on tensors, and is traced on variables.
    const auto valley = [](auto p) { return square(1 - p[0]) + 100 * square(p[1] - square(p[0])); };
    Pair point{-1, 1};
    const auto [height, slope] = value_and_grad(valley, point);
    std::cout << "height " << height << ", gradient " << slope << ", Hessian " << hessian(valley, point) << '\n'
              << "fourth derivative in x: " << derivative(valley, point, std::vector(4, Pair{1, 0})) << '\n'
              << "gradient after detach:  " << grad([&](auto p) { return detach(valley(p)); }, point) << '\n';

    // Transforms nest inside a trace, so a whole step of Newton's method compiles to one Plan.
    const auto newton_step = [&](auto p) {
        const auto g = grad(valley, p);
        const auto h = hessian(valley, p);
        const auto diagonal = h(0, 0) + h(1, 1);
        return p - (diagonal * g - matvec(h, g)) / (h(0, 0) * h(1, 1) - h(0, 1) * h(1, 0));
    };
    auto step = compile(trace<Pair>(newton_step), flags.backend);
    if (flags.show_backend) std::cout << step.summary() << '\n';
    for (int i = 1; i <= 2; ++i) std::cout << "Newton step " << i << ": " << (point = step(point)) << '\n';

    // A model is a function of its input, and also a point at which to differentiate in its state.
    const auto model =
        nn::build<double, 2>(nn::Sequential{nn::Linear<2, 4>{}, nn::Tanh{}, nn::Linear<4, 2>{}}, flags.seed);
    const auto by_state = grad([&](auto net) { return mse_loss(net(point), Pair{0, 1}); }, model);
    std::cout << "Jacobian in the input:          " << jacobian(model, point) << '\n'
              << "loss gradient in the last bias: " << get<3>(by_state) << '\n';
}

}  // namespace

int main(int argc, char** argv) {
    return example::run(argc, argv, {.about = "Takes derivatives of functions and of a model."}, lesson);
}
