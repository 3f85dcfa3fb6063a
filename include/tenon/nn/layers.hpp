// All of Tenon's layers.
#pragma once

#include "tenon/nn/activations.hpp"
#include "tenon/nn/dense.hpp"
#include "tenon/nn/sequential.hpp"
