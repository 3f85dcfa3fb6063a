// The update formulas.
#include "tenon/train/optimizers.hpp"

#include <fmt/core.h>

#include "tenon/ops/functions.hpp"

namespace tenon::optim {
namespace {

void require_setting(std::string_view name, double value, double limit = std::numeric_limits<double>::infinity()) {
    if (value >= 0 && value < limit) return;
    fail(fmt::format("the optimizer's {} is {}, but must lie in [0, {})", name, value, limit));
}

/// By squaring: `std::pow` differs from library to library.
double power(double base, std::size_t exponent) {
    double result = 1;
    for (; exponent > 0 && result > 0x1p-64; exponent /= 2, base *= base) result *= exponent % 2 == 1 ? base : 1;
    return result;
}

}  // namespace

Rule Sgd::rule() const {
    require_setting("lr", lr);
    return {.moments = 0,
            .coefficients = 1,
            .schedule = [*this](std::size_t /*step*/, std::span<double> out) { out[0] = lr; },
            .update = [](Value& parameter, const Value& gradient, std::span<Value> /*moments*/,
                         std::span<const Value> rate) { parameter = parameter - rate[0] * gradient; }};
}

Rule Adam::rule() const {
    require_setting("lr", lr);
    require_setting("beta1", beta1, 1);
    require_setting("beta2", beta2, 1);
    require_setting("eps", eps);
    return {.moments = 2,
            .coefficients = 2,
            // Both bias corrections fold into the rate and into eps.
            .schedule =
                [*this](std::size_t step, std::span<double> out) {
                    const double root = std::sqrt(1 - power(beta2, step));
                    out[0] = lr * root / (1 - power(beta1, step));
                    out[1] = eps * root;
                },
            .update =
                [*this](Value& parameter, const Value& gradient, std::span<Value> moments,
                        std::span<const Value> corrected) {
                    moments[0] = beta1 * moments[0] + (1 - beta1) * gradient;
                    moments[1] = beta2 * moments[1] + (1 - beta2) * square(gradient);
                    parameter = parameter - corrected[0] * moments[0] / (sqrt(moments[1]) + corrected[1]);
                }};
}

}  // namespace tenon::optim
