// A small residual network on Fashion-MNIST, from blocks that are ordinary values.
#include <iostream>
#include <tenon/tenon.hpp>

#include "fashion_mnist.hpp"
#include "flags.hpp"

using namespace tenon;
using namespace tenon::nn;

namespace {

template <std::size_t In, std::size_t Out, std::size_t Kernel, std::size_t Stride>
constexpr auto normed =
    Sequential{Conv2d<In, Out, Kernel, {.stride = Stride, .padding = Kernel / 2, .bias = false}>{}, BatchNorm2d<Out>{}};

template <std::size_t In, std::size_t Out, std::size_t Stride>
constexpr auto body = Sequential{normed<In, Out, 3, Stride>, ReLU{}, normed<Out, Out, 3, 1>};

// Where a body changes the shape, the shortcut must change it too. Leave one out, and the compiler names the block.
constexpr auto net = Sequential{normed<1, 16, 3, 2>,
                                ReLU{},
                                Residual{body<16, 16, 1>},
                                ReLU{},
                                Residual{body<16, 32, 2>, normed<16, 32, 1, 2>},
                                ReLU{},
                                Residual{body<32, 64, 2>, normed<32, 64, 1, 2>},
                                ReLU{},
                                GlobalAvgPool2d{},
                                Linear<64, 10>{}};

void lesson(const example::Flags& flags) {
    const auto model = build<float, 1, 28, 28>(net, flags.seed);
    std::cout << model.summary();

    const Trainer trainer{model, loss::CrossEntropy{},
                          optim::Sgd{.lr = 0.1, .momentum = 0.9, .nesterov = true, .weight_decay = 5e-4}};
    const train::Options options =
        flags.applied_to({.samples_per_step = 64,
                          .schedule = optim::Cosine{.steps = flags.steps, .warmup = flags.steps / 10},
                          .clip_norm = 5,
                          .measure = false});
    const auto trained = trainer.train(example::fashion_mnist(flags.data, "train"), options);
    flags.print(trained);

    std::cout << "weights " << example::digest(trained.model.state().arrays()) << '\n';
    const double accuracy = train::accuracy(trained.model, example::fashion_mnist(flags.data, "t10k"), options);
    std::cout << "test accuracy " << 100 * accuracy << "%\n";
}

}  // namespace

int main(int argc, char** argv) {
    return example::run(argc, argv,
                        {.about = "Trains a small residual network on Fashion-MNIST.",
                         .steps = 1876,
                         .data = example::fashion_mnist_folder},
                        lesson);
}
