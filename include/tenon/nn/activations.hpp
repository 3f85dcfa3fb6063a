// Layers that apply a function and keep the shape.
#pragma once

#include "tenon/nn/layer.hpp"
#include "tenon/ops/functions.hpp"

namespace tenon::nn {

/// The shape rule of a layer that takes any shape and returns it.
struct KeepsShape {
    static constexpr Inferred output(const Dims& x) { return x; }
};

struct ReLU : KeepsShape {
    static std::string name() { return "ReLU"; }
    static auto forward(const Operand auto& x) { return relu(x); }
};

}  // namespace tenon::nn
