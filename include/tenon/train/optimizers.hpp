// Optimizers, with PyTorch's formulas. An update is written in ordinary operations, so it fuses with its gradient.
#pragma once

#include "tenon/train/rule.hpp"

namespace tenon::optim {

/// Gradient descent. Here and below, `weight_decay` times the parameter is added to its gradient.
struct Sgd {
    double lr = 1e-3;
    double momentum = 0;
    bool nesterov = false;
    double weight_decay = 0;

    Rule rule() const;
};

struct Adam {
    double lr = 1e-3;
    double beta1 = 0.9;
    double beta2 = 0.999;
    double eps = 1e-8;
    double weight_decay = 0;

    Rule rule() const;
};

/// Adam whose weight decay shrinks the parameters directly, by `lr * weight_decay` a step.
struct AdamW {
    double lr = 1e-3;
    double beta1 = 0.9;
    double beta2 = 0.999;
    double eps = 1e-8;
    double weight_decay = 1e-2;

    Rule rule() const;
};

struct RmsProp {
    double lr = 1e-2;
    double alpha = 0.99;
    double eps = 1e-8;
    double weight_decay = 0;
    double momentum = 0;
    bool centered = false;

    Rule rule() const;
};

/// Limited-memory BFGS, for a batch that holds the whole dataset. Its vectors are binary64, whatever the model's type.
struct Lbfgs {
    double lr = 1;
    std::size_t iterations = 20;  ///< The most in a step. It also ends after 5/4 as many evaluations.
    std::size_t history = 100;
    bool line_search = true;  ///< Whether each move is searched until it meets the strong Wolfe conditions.
    double tolerance_grad = 1e-7;
    double tolerance_change = 1e-9;

    Rule rule() const;
};

}  // namespace tenon::optim
