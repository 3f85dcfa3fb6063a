// A model of 50 layers, no two of the same shape, that is trained and called. compare.py times its compilation.
#include <tenon/tenon.hpp>

using namespace tenon;
using namespace tenon::nn;

int main() {
    // clang-format off
    constexpr auto net = Sequential{
        Linear<16, 17>{}, ReLU{}, Linear<17, 18>{}, ReLU{}, Linear<18, 19>{}, ReLU{}, Linear<19, 20>{}, ReLU{},
        Linear<20, 21>{}, ReLU{}, Linear<21, 22>{}, ReLU{}, Linear<22, 23>{}, ReLU{}, Linear<23, 24>{}, ReLU{},
        Linear<24, 25>{}, ReLU{}, Linear<25, 26>{}, ReLU{}, Linear<26, 27>{}, ReLU{}, Linear<27, 28>{}, ReLU{},
        Linear<28, 29>{}, ReLU{}, Linear<29, 30>{}, ReLU{}, Linear<30, 31>{}, ReLU{}, Linear<31, 32>{}, ReLU{},
        Linear<32, 33>{}, ReLU{}, Linear<33, 34>{}, ReLU{}, Linear<34, 35>{}, ReLU{}, Linear<35, 36>{}, ReLU{},
        Linear<36, 37>{}, ReLU{}, Linear<37, 38>{}, ReLU{}, Linear<38, 39>{}, ReLU{}, Linear<39, 40>{}, ReLU{},
        Linear<40, 41>{}, ReLU{}};
    // clang-format on
    const Trainer trainer{build<float, 16>(net, 1), loss::Mse{}, optim::Adam{}};
    const auto trained =
        trainer.train(data::from_tensors(Tensor<float, 4, 16>{}, Tensor<float, 4, 41>{}), {.steps = 10});
    return trained.model(Tensor<float, 16>{})[0] == 0 ? 0 : 1;
}
