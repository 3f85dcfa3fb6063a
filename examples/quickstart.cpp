// Build a model, train it on four rows, and use it.
#include <iostream>
#include <tenon/tenon.hpp>

#include "flags.hpp"

using namespace tenon;

namespace {

// Shapes are checked by the compiler: make the second 8 a 9, and this file does not build.
constexpr auto net = nn::Sequential{nn::Linear<2, 8>{}, nn::ReLU{}, nn::Linear<8, 1>{}};

void lesson(const example::Flags& flags) {
    // A model is a network, an element type, the shape of one sample, and weights drawn from a seed.
    const auto model = nn::build<float, 2>(net, flags.seed);
    std::cout << model.summary();

    // The leading axis counts the samples.
    const Tensor<float, 4, 2> inputs{{0, 0}, {0, 1}, {1, 0}, {1, 1}};
    const Tensor<float, 4, 1> targets{{0.2F}, {1}, {1}, {1.8F}};
    const Trainer trainer{model, loss::Mse{}, optim::Adam{.lr = 0.03}};
    const auto trained = trainer.train(data::from_tensors(inputs, targets), flags.applied_to({.samples_per_step = 4}));
    flags.print(trained);

    // Training returned a new model. The old one is as it was.
    const Tensor<float, 2> probe{0.25F, -0.75F};
    std::cout << "prediction before training = " << model(probe) << '\n'
              << "prediction after training  = " << trained.model(probe) << '\n';
}

}  // namespace

int main(int argc, char** argv) {
    return example::run(argc, argv, {.about = "Trains a small network on four rows.", .steps = 200}, lesson);
}
