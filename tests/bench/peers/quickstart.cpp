// examples/quickstart.cpp in libtorch. compare.py times its compilation.
#include <torch/torch.h>

#include <iostream>

int main() {
    torch::nn::Sequential net{torch::nn::Linear(2, 8), torch::nn::ReLU(), torch::nn::Linear(8, 1)};
    std::cout << net << '\n';
    const auto inputs = torch::tensor({{0.F, 0.F}, {0.F, 1.F}, {1.F, 0.F}, {1.F, 1.F}});
    const auto targets = torch::tensor({{0.2F}, {1.F}, {1.F}, {1.8F}});
    torch::optim::Adam adam{net->parameters(), 0.03};
    for (int step = 0; step < 200; ++step) {
        adam.zero_grad();
        torch::mse_loss(net->forward(inputs), targets).backward();
        adam.step();
    }
    std::cout << net->forward(torch::tensor({0.25F, -0.75F})) << '\n';
}
