// The names that the manual's snippets use without defining them. Each page has a namespace. Nothing is linked.
#pragma once

#include <filesystem>
#include <iostream>
#include <tenon/scalars.hpp>
#include <tenon/tenon.hpp>

#include "filter.hpp"
#include "policy.hpp"

using namespace tenon;

using Pair = Tensor<float, 2>;
inline constexpr auto net = nn::Sequential{nn::Linear<2, 8>{}, nn::ReLU{}, nn::Linear<8, 2>{}};
using Model = decltype(nn::build<float, 2>(net, 1));

extern const Model model;
extern const Graph<Pair(Pair)> graph;
extern const verify::Box<Pair> region;
extern const Pair x, y;
extern const data::Dataset<Pair, Pair> dataset;
extern const train::Result<Model> trained;

namespace tensors_md {
extern const Tensor<float, 2, 3, 4> q, k, batch;
extern const Tensor<float, 4, 5> weights;
extern const Tensor<float, 3, 8, 8> image;
}  // namespace tensors_md

namespace layers_md {
using namespace nn;
extern const train::Result<decltype(build<float, 4, 6>(GRU<6, 2>{}, 1))> trained;
extern const std::vector<Tensor<float, 6>> readings;
void act(const Pair&);
}  // namespace layers_md

namespace training_md {
extern const data::Dataset<Tensor<float, 784>, Tensor<int>> dataset, test;
}  // namespace training_md

namespace derivatives_md {
extern const Pair time, space;
}  // namespace derivatives_md

namespace certificates_md {
extern const cert::Contract::Rule rule;
}  // namespace certificates_md

namespace deployment_md {
extern const decltype(layers_md::trained.model) recurrent_model;
float read_sensor();
void halt();
}  // namespace deployment_md
