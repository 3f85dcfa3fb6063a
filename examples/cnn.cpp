// A convolutional network on Fashion-MNIST, whose weights do not depend on threads or instruction set.
#include <iostream>
#include <tenon/tenon.hpp>

#include "fashion_mnist.hpp"
#include "flags.hpp"

using namespace tenon;
using namespace tenon::nn;

namespace {

/// Halves the height and the width. Batch norm has a shift of its own, so the convolution needs none.
template <std::size_t In, std::size_t Out>
constexpr auto stage =
    Sequential{Conv2d<In, Out, 3, {.padding = 1, .bias = false}>{}, MaxPool2d<2>{}, BatchNorm2d<Out>{}, ReLU{}};

constexpr auto net = Sequential{stage<1, 16>,       stage<16, 32>, Flatten{},        Linear<32 * 7 * 7, 128>{},
                                BatchNorm1d<128>{}, ReLU{},        Linear<128, 10>{}};

void lesson(const example::Flags& flags) {
    const auto model = build<float, 1, 28, 28>(net, flags.seed);
    std::cout << model.summary();

    // In training, batch norm uses each batch's statistics. Everywhere else it uses the running ones.
    const Trainer trainer{model, loss::CrossEntropy{}, optim::AdamW{.lr = 0.005}};
    const train::Options options =
        flags.applied_to({.samples_per_step = 64, .schedule = optim::OneCycle{.steps = flags.steps}, .measure = false});
    const auto trained = trainer.train(example::fashion_mnist(flags.data, "train"), options);
    flags.print(trained);

    // Try --threads 1, or another --simd: the digest stays.
    std::cout << "weights " << example::digest(trained.model.state().arrays()) << '\n';
    const double accuracy = train::accuracy(trained.model, example::fashion_mnist(flags.data, "t10k"), options);
    std::cout << "test accuracy " << 100 * accuracy << "%\n";
}

}  // namespace

int main(int argc, char** argv) {
    return example::run(argc, argv,
                        {.about = "Trains a convolutional network on Fashion-MNIST.",
                         .steps = 938,
                         .data = example::fashion_mnist_folder},
                        lesson);
}
