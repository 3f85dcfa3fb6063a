// Fit a table from a spreadsheet, and measure the fit on rows that were held back.
#include <iostream>
#include <tenon/tenon.hpp>

#include "flags.hpp"

using namespace tenon;

namespace {

using Pendulum = Tensor<float, 2>;
using Period = Tensor<float, 1>;

constexpr auto net = nn::Sequential{nn::Linear<2, 16>{}, nn::Tanh{}, nn::Linear<16, 1>{}};

void lesson(const example::Flags& flags) {
    // The named columns fill the fields in order. The loader finds the file's title, semicolons and decimal commas.
    const auto table = data::from_csv<Pendulum, Period>(flags.data, {"length", "amplitude", "period"});
    const auto [training, held_back] = data::split(data::shuffle(table, flags.seed), 0.8);
    std::cout << training.size() << " rows to train on, " << held_back.size() << " held back\n";

    // A schedule scales the optimizer's rate, and `log` sees the loss as the run goes.
    const Trainer trainer{nn::build<float, 2>(net, flags.seed), loss::Huber{.delta = 0.5}, optim::Adam{.lr = 0.02}};
    const auto log = [](const train::Step& step) { std::cout << "step " << step.number << ": " << step.loss << '\n'; };
    const train::Options options =
        flags.applied_to({.schedule = optim::Cosine{.steps = flags.steps}, .log = log, .log_every = 500});
    const auto trained = trainer.train(training, options);
    flags.print(trained);

    std::cout << "mean error on the held-back rows: " << train::mean_loss(trained.model, loss::L1{}, held_back, options)
              << " s\nperiod of 1 m at 0.5 rad: " << trained.model(Pendulum{1, 0.5F})[0] << " s\n";
}

}  // namespace

int main(int argc, char** argv) {
    return example::run(
        argc, argv,
        {.about = "Learns a pendulum's period from a CSV file with columns length, amplitude and period.",
         .steps = 2000,
         .data = TENON_EXAMPLES "/pendulum.csv"},
        lesson);
}
