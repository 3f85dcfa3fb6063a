// The data of the training workloads, and the CNN that two benchmarks time.
#pragma once

#include <tenon/tenon.hpp>

namespace bench {

using namespace tenon;
using namespace tenon::nn;

template <std::size_t... Lengths>
auto noise(std::uint64_t seed) {
    return init::uniform<Tensor<float, Lengths...>>(seed, -1, 1);
}

template <std::size_t Count>
auto labels() {
    return Tensor<int, Count>::generate([](std::size_t i) { return i % 10; });
}

inline constexpr auto cnn = Sequential{Conv2d<1, 16, 3, {.padding = 1}>{},
                                       ReLU{},
                                       MaxPool2d<2>{},
                                       Conv2d<16, 32, 3, {.padding = 1}>{},
                                       ReLU{},
                                       MaxPool2d<2>{},
                                       Flatten{},
                                       Linear<1568, 128>{},
                                       ReLU{},
                                       Linear<128, 10>{}};

}  // namespace bench
