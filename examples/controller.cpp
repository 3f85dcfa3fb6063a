// A learned controller's commands provably stay within the actuators' limits, over its whole envelope.
#include <iostream>
#include <tenon/tenon.hpp>

#include "flags.hpp"

using namespace tenon;

namespace {

using State = Tensor<float, 4>;   // a drone's height error and climb rate, and its roll angle and roll rate
using Thrust = Tensor<float, 2>;  // of its left and right rotors, as shares of full power

const verify::Box envelope{State{-2, -3, -0.6f, -2}, State{2, 3, 0.6f, 2}};

/// The law that the network learns. It stays between 0.1 and 0.9, but nothing in the network does by construction.
auto teacher(const auto& state) {
    const auto demands = tanh(matmul(state, Tensor<float, 4, 2>{{-0.8f, 0}, {-0.5f, 0}, {0, -2}, {0, -0.6f}}));
    return 0.5 + matmul(demands, Tensor<float, 2, 2>{{0.25f, 0.25f}, {0.15f, -0.15f}});
}

void lesson(const example::Flags& flags) {
    constexpr nn::Sequential net{nn::Linear<4, 32>{}, nn::ReLU{}, nn::Linear<32, 32>{}, nn::ReLU{},
                                 nn::Linear<32, 2>{}};
    const auto shares = init::uniform<Tensor<float, 8192, 4>>(flags.seed, -1, 1);
    const auto states = shares * broadcast_like(envelope.upper, shares);
    const Trainer trainer{nn::build<float, 4>(net, flags.seed), loss::Mse{}, optim::Adam{.lr = 0.01}};
    const auto trained =
        trainer.train(data::from_tensors(states, teacher(states)),
                      flags.applied_to({.samples_per_step = 128, .schedule = optim::Cosine{flags.steps}}));
    flags.print(trained);

    const Graph<Thrust(State)> policy = lower(trained.model);
    const auto loose = verify::crown(policy, envelope);
    const auto range = verify::range(policy, envelope, 0.001, {.seed = flags.seed, .backend = flags.backend});
    std::cout << "CROWN alone: " << loose.lower << " to " << loose.upper << '\n'
              << "proved:      " << range.bounds.lower << " to " << range.bounds.upper << '\n'
              << "attained:    " << range.attained.lower << " to " << range.attained.upper << '\n';

    const auto within_limits = [](auto thrust) { return thrust.within(0, 1); };
    const auto verdict = verify::prove(policy, envelope, within_limits, {.proof = true, .backend = flags.backend});
    if (verdict.counterexample)
        std::cout << "at " << *verdict.counterexample << " it commands " << *verdict.outputs << '\n';
    if (verdict.status != verify::Status::holds) fail("the limits were not proved. " + verdict.reason);
    std::cout << "thrust stays in [0, 1], by a checked proof of "
              << verify::check(*verdict.proof, policy, envelope, within_limits).leaves << " leaves\n";
}

}  // namespace

int main(int argc, char** argv) {
    return example::run(argc, argv, {.about = "Proves that a learned controller respects its limits.", .steps = 4000},
                        lesson);
}
