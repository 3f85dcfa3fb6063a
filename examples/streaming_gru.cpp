// A GRU learns to clean short noisy waves, and then cleans a long one, a sample at a time.
#include <iostream>
#include <tenon/tenon.hpp>

#include "flags.hpp"

using namespace tenon;

namespace {

/// `Count` sine waves of random pitch and phase, as [wave, time, 1].
template <std::size_t Count, std::size_t Length>
auto waves(std::uint64_t seed) {
    const auto time = Tensor<float, Length, 1>::generate(std::identity{});
    return stack_leading<Count>([&](std::size_t i) {
        return sin((0.1 + 0.2 * rng::unit(seed, 2 * i)) * time + 2 * std::numbers::pi * rng::unit(seed, 2 * i + 1));
    });
}

template <AnyTensor X>
X with_noise(const X& clean, std::uint64_t seed) {
    return clean + init::normal<X>(seed, 0, 0.3);
}

void lesson(const example::Flags& flags) {
    constexpr nn::Sequential net{nn::GRU<1, 16>{}, nn::Linear<16, 1>{}};
    const auto clean = waves<1024, 48>(flags.seed);
    const Trainer trainer{nn::build<float, 48, 1>(net, flags.seed), loss::Mse{}, optim::Adam{.lr = 0.01}};
    const auto trained =
        trainer.train(data::from_tensors(with_noise(clean, flags.seed + 1), clean), flags.applied_to({}));
    flags.print(trained);

    // The stream carries the hidden state, so it is not tied to the 48 samples that the model was built for.
    const auto truth = waves<1, 2000>(flags.seed + 2)[0];
    const auto heard = with_noise(truth, flags.seed + 3);
    nn::Stream stream{trained.model, flags.backend};
    const auto cleaned = stack_leading<2000>([&](std::size_t t) { return stream(heard[t]); });
    std::cout << "squared error over " << stream.steps() << " samples: " << mse_loss(heard, truth) << " as heard, "
              << mse_loss(cleaned, truth) << " cleaned\n";

    // The same step is a graph from (sample, memory) to (result, memory), to compile, inspect or ship.
    std::cout << "one step has " << lower_step(trained.model).program().nodes.size() << " nodes, and carries "
              << stream.memory().size() << " numbers\n";
}

}  // namespace

int main(int argc, char** argv) {
    return example::run(argc, argv,
                        {.about = "Trains a GRU on short waves, and streams a long one through it.", .steps = 1000},
                        lesson);
}
