// All of Tenon's layers.
#pragma once

#include "tenon/nn/activations.hpp"
#include "tenon/nn/batch_norm.hpp"
#include "tenon/nn/blocks.hpp"
#include "tenon/nn/convolution.hpp"
#include "tenon/nn/dense.hpp"
#include "tenon/nn/dropout.hpp"
#include "tenon/nn/embedding.hpp"
#include "tenon/nn/pooling.hpp"
#include "tenon/nn/recurrent.hpp"
#include "tenon/nn/sequential.hpp"
#include "tenon/nn/stream.hpp"
#include "tenon/nn/transformer.hpp"
