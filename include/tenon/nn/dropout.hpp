// Seeded dropout.
#pragma once

#include "tenon/nn/activations.hpp"

namespace tenon::nn {
namespace detail {

/// Such as "Dropout(0.25)".
std::string dropout_name(double p);

}  // namespace detail

/// In training it zeroes each element with probability `p`, and divides the others by 1 - p. The choice follows from
/// the run's seed, the step and the sample's place in the batch. In evaluation it is the identity.
class Dropout : public KeepsShape {
public:
    /// Fails unless 0 <= p < 1.
    constexpr Dropout(double p = 0.5) : p_{p} {
        if (!(p >= 0 && p < 1)) fail(name() + ": the probability must lie in [0, 1)");
    }

    std::string name() const { return detail::dropout_name(p_); }
    static constexpr auto parts() { return nn::parts(Mode{}); }

    template <Operand X>
    X forward(const X& x, const Mode& mode) const {
        if (!mode.training() || p_ == 0) return x;
        if constexpr (AnyVar<X>) {
            return where(less_mask(mode.noise(x), p_), 0, x * (1 / (1 - p_)));
        } else {
            fail(name() + " was given a constant in training; make it a field of the dataset");
        }
    }

private:
    double p_;
};

}  // namespace tenon::nn
