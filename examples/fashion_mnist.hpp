// Fashion-MNIST, as Debian's dataset-fashion-mnist installs it.
#pragma once

#include <tenon/data/loaders.hpp>

namespace example {

inline constexpr const char* fashion_mnist_folder = "/usr/share/datasets/fashion-mnist";

/// `part` is "train", of 60,000 images, or "t10k", of 10,000.
inline auto fashion_mnist(const std::string& folder, const std::string& part) {
    const std::string stem = folder + "/" + part;
    return tenon::data::from_idx<tenon::Tensor<float, 1, 28, 28>>(stem + "-images-idx3-ubyte.gz",
                                                                  stem + "-labels-idx1-ubyte.gz");
}

}  // namespace example
