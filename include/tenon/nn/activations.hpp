// Layers that apply a function and keep the shape.
#pragma once

#include "tenon/nn/layer.hpp"
#include "tenon/ops/activations.hpp"
#include "tenon/ops/softmax.hpp"

namespace tenon::nn {

/// The shape rule of a layer that takes any shape and returns it.
struct KeepsShape {
    static constexpr Inferred output(const Dims& x) { return x; }
};

struct Identity : KeepsShape {
    static std::string name() { return "Identity"; }
    static auto forward(const Operand auto& x) { return x; }
};

struct ReLU : KeepsShape {
    static std::string name() { return "ReLU"; }
    static auto forward(const Operand auto& x) { return relu(x); }
};

struct Tanh : KeepsShape {
    static std::string name() { return "Tanh"; }
    static auto forward(const Operand auto& x) { return tanh(x); }
};

struct Sigmoid : KeepsShape {
    static std::string name() { return "Sigmoid"; }
    static auto forward(const Operand auto& x) { return sigmoid(x); }
};

struct Softplus : KeepsShape {
    static std::string name() { return "Softplus"; }
    static auto forward(const Operand auto& x) { return softplus(x); }
};

struct GELU : KeepsShape {
    static std::string name() { return "GELU"; }
    static auto forward(const Operand auto& x) { return gelu(x); }
};

struct SiLU : KeepsShape {
    static std::string name() { return "SiLU"; }
    static auto forward(const Operand auto& x) { return silu(x); }
};

struct Mish : KeepsShape {
    static std::string name() { return "Mish"; }
    static auto forward(const Operand auto& x) { return mish(x); }
};

struct LeakyReLU {
    double slope = 0.01;

    std::string name() const { return "LeakyReLU(" + dyn::shortest(slope) + ")"; }
    static constexpr Inferred output(const Dims& x) { return x; }
    auto forward(const Operand auto& x) const { return leaky_relu(x, slope); }
};

struct ELU {
    double alpha = 1;

    std::string name() const { return "ELU(" + dyn::shortest(alpha) + ")"; }
    static constexpr Inferred output(const Dims& x) { return x; }
    auto forward(const Operand auto& x) const { return elu(x, alpha); }
};

/// `Softmax<Axis>{}` along an axis of the sample, and `Softmax{}` along the last.
template <std::size_t... Axis>
struct Softmax {
    static std::string name() { return "Softmax"; }
    static constexpr Inferred output(const Dims& x) { return rule::AlongAxis<Axis...>::shape(x); }
    static auto forward(const Operand auto& x) { return softmax<Axis...>(x); }
};

template <std::size_t... Axis>
struct LogSoftmax : Softmax<Axis...> {
    static std::string name() { return "LogSoftmax"; }
    static auto forward(const Operand auto& x) { return log_softmax<Axis...>(x); }
};

}  // namespace tenon::nn
