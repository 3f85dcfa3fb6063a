// The network that the demo trains for proofs, and the changes to an image that it must withstand.
#pragma once

#include <tenon/tenon.hpp>

namespace example {

namespace nn = tenon::nn;

inline constexpr nn::ConvLayerOptions halving{.stride = 2, .padding = 1};
inline constexpr nn::Sequential robust_net{nn::Conv2d<1, 16, 4, halving>{},
                                           nn::ReLU{},
                                           nn::Conv2d<16, 32, 4, halving>{},
                                           nn::ReLU{},
                                           nn::Flatten{},
                                           nn::Linear<1568, 100>{},
                                           nn::ReLU{},
                                           nn::Linear<100, 10>{}};
inline constexpr tenon::verify::Perturbation tenth{.epsilon = 0.1, .least = 0, .most = 1};

}  // namespace example
