// The update formulas.
#include "tenon/train/optimizers.hpp"

#include "tenon/ops/functions.hpp"
#include "train/settings.hpp"

namespace tenon::optim {
namespace {

void require_rates(double lr, double weight_decay) {
    require_setting("the optimizer's lr", lr);
    require_setting("the optimizer's weight_decay", weight_decay);
}

Value decayed(const Value& gradient, const Value& parameter, double weight_decay) {
    return weight_decay == 0 ? gradient : gradient + weight_decay * parameter;
}

/// Moves a running average towards `now`.
void track(Value& average, double keep, const Value& now) { average = keep * average + (1 - keep) * now; }

/// Sets the one coefficient to the scheduled rate.
auto scheduled(double lr) {
    return [lr](std::size_t /*step*/, double factor, std::span<double> out) { out[0] = lr * factor; };
}

Rule adam_rule(const Adam& adam, double decoupled_decay) {
    require_rates(adam.lr, adam.weight_decay + decoupled_decay);
    require_setting("the optimizer's beta1", adam.beta1, 0, 1);
    require_setting("the optimizer's beta2", adam.beta2, 0, 1);
    require_setting("the optimizer's eps", adam.eps);
    // Both bias corrections fold into the rate and into eps.
    const auto prepare = [=](std::size_t step, double factor, std::span<double> out) {
        const double root = std::sqrt(1 - power(adam.beta2, step));
        out[0] = adam.lr * factor * root / (1 - power(adam.beta1, step));
        out[1] = adam.eps * root;
        out[2] = 1 - adam.lr * factor * decoupled_decay;
    };
    const auto update = [=](Value& parameter, const Value& gradient, std::span<Value> moments,
                            std::span<const Value> corrected) {
        const Value slope = decayed(gradient, parameter, adam.weight_decay);
        track(moments[0], adam.beta1, slope);
        track(moments[1], adam.beta2, square(slope));
        if (decoupled_decay != 0) parameter = corrected[2] * parameter;
        parameter = parameter - corrected[0] * moments[0] / (sqrt(moments[1]) + corrected[1]);
    };
    return {.moments = {"exp_avg", "exp_avg_sq"}, .coefficients = 3, .prepare = prepare, .update = update};
}

}  // namespace

Rule Sgd::rule() const {
    require_rates(lr, weight_decay);
    require_setting("the optimizer's momentum", momentum, 0, 1);
    if (nesterov && momentum == 0) fail("the optimizer's nesterov is set, but its momentum is 0");
    const auto update = [*this](Value& parameter, const Value& gradient, std::span<Value> moments,
                                std::span<const Value> rate) {
        Value move = decayed(gradient, parameter, weight_decay);
        if (momentum != 0) {
            moments[0] = momentum * moments[0] + move;
            move = nesterov ? move + momentum * moments[0] : moments[0];
        }
        parameter = parameter - rate[0] * move;
    };
    Rule rule{.coefficients = 1, .prepare = scheduled(lr), .update = update};
    if (momentum != 0) rule.moments.emplace_back("momentum_buffer");
    return rule;
}

Rule Adam::rule() const { return adam_rule(*this, 0); }

Rule AdamW::rule() const { return adam_rule({lr, beta1, beta2, eps}, weight_decay); }

Rule RmsProp::rule() const {
    require_rates(lr, weight_decay);
    require_setting("the optimizer's alpha", alpha, 0, 1);
    require_setting("the optimizer's eps", eps);
    require_setting("the optimizer's momentum", momentum, 0, 1);
    const auto update = [*this](Value& parameter, const Value& gradient, std::span<Value> moments,
                                std::span<const Value> rate) {
        const Value slope = decayed(gradient, parameter, weight_decay);
        track(moments[0], alpha, square(slope));
        if (centered) track(moments[1], alpha, slope);
        // Rounding can leave a centred variance just below zero.
        Value move = slope / (sqrt(centered ? relu(moments[0] - square(moments[1])) : moments[0]) + eps);
        if (momentum != 0) move = moments.back() = momentum * moments.back() + move;
        parameter = parameter - rate[0] * move;
    };
    Rule rule{.moments = {"square_avg"}, .coefficients = 1, .prepare = scheduled(lr), .update = update};
    if (centered) rule.moments.emplace_back("grad_avg");
    if (momentum != 0) rule.moments.emplace_back("momentum_buffer");
    return rule;
}

}  // namespace tenon::optim
