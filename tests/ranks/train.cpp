// usage: train FOLDER [MISHAP]
// Trains models of every kind, alone or under mpirun, and saves each rank's weights. ranks_test.py compares them.
#include <csignal>
#include <iostream>
#include <tenon/tenon.hpp>

using namespace tenon;
using namespace tenon::nn;

namespace {

template <std::size_t... Dims>
auto noise(std::uint64_t seed) {
    return init::uniform<Tensor<float, Dims...>>(seed, -1, 1);
}

void run(const std::string& folder, const std::string& mishap) {
    const std::size_t rank = backend::rank();
    const auto fit = [&](const std::string& name, const auto& trainer, const auto& dataset, train::Options options) {
        options.backend.threads = 1;
        options.checkpoint = folder + "/" + name + ".checkpoint";
        const auto trained = trainer.train(dataset, options);
        trained.model.save(folder + "/" + name + "." + std::to_string(rank));
        if (rank == 0)
            std::cout << name << ' ' << std::hexfloat << trained.loss_after << ' ' << trained.backend << '\n'
                      << std::flush;
    };

    // Batch norm needs exchanges inside the step, and an epoch's last batch is short.
    const auto images = build<float, 2, 6, 6>(Sequential{Conv2d<2, 8, 3, {.padding = 1}>{}, BatchNorm2d<8>{}, ReLU{},
                                                         MaxPool2d<2>{}, Flatten{}, Dropout{0.2}, Linear<72, 3>{}},
                                              1);
    const auto labels = Tensor<int, 47>::generate([](std::size_t i) { return static_cast<int>(i % 3); });
    const bool odd = rank == 1;
    const Trainer cnn{images, loss::CrossEntropy{}, optim::Adam{.lr = odd && mishap == "rate" ? 0.02 : 0.01}};
    const auto pictures = data::from_tensors(noise<47, 2, 6, 6>(odd && mishap == "data" ? 9 : 2), labels);
    const auto schedule = [&](std::size_t done) {
        if (odd && done == 5 && mishap == "kill") (void)std::raise(SIGKILL);
        if (odd && done == 5 && mishap == "throw") fail("a mishap");
        return 1.0;
    };
    const auto log = [](const train::Step& step) { std::cout << "step " << step.number << '\n' << std::flush; };
    fit("cnn", cnn, pictures,
        {.steps = 7,
         .samples_per_step = 20,
         .schedule = schedule,
         .clip_norm = 1,
         .checkpoint_every = 2,
         .log = log,
         .log_every = 7});
    fit("eager", cnn, pictures, {.steps = 2, .samples_per_step = 44, .execution = train::Execution::eager});

    // Sums over more than one block: of whole blocks on two and three ranks, and of broken ones.
    const auto tokens = build<float, 16>(Sequential{Embedding<11, 8>{}, TransformerBlock<8, 2, 16>{}}, 1);
    const auto text =
        data::from_tensors(Tensor<int, 133, 16>::generate([](std::size_t i) { return static_cast<int>(i * i % 11); }),
                           noise<133, 16, 8>(3));
    fit("tokens", Trainer{tokens, loss::Mse{}, optim::Sgd{.lr = 0.1}}, text, {.steps = 3, .samples_per_step = 96});

    const auto wave = [](auto u, auto at) {
        return square(autograd::derivative(u, at, {Tensor<double, 1>{1}}) - cos(at));
    };
    const auto field = build<double, 1>(Sequential{Linear<1, 6>{}, Tanh{}, Linear<6, 1>{}}, 1);
    fit("pinn", Trainer{field, wave, optim::Lbfgs{}},
        data::from_tensors(init::uniform<Tensor<double, 600, 1>>(4, -1, 1)), {.steps = 2, .samples_per_step = 600});
}

}  // namespace

int main(int argc, char** argv) try { run(argv[1], argc > 2 ? argv[2] : ""); } catch (const Error& error) {
    std::cerr << error.what() << '\n';
    return 2;
}
