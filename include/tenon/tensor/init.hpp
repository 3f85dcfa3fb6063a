// Seeded random tensors. The same seed gives the same elements on every machine.
#pragma once

#include <numbers>

#include "tenon/scalar/arithmetic.hpp"
#include "tenon/scalar/environment.hpp"
#include "tenon/scalar/exp_log.hpp"
#include "tenon/scalar/random.hpp"
#include "tenon/scalar/sin_cos.hpp"
#include "tenon/tensor/tensor.hpp"

namespace tenon::init {

/// How to fill a tensor, apart from its element type. Values are drawn in binary64 and then converted.
struct Scheme {
    enum class Kind : std::uint8_t { constant, uniform, normal, xavier, kaiming, fan_in };

    Kind kind = Kind::constant;
    double low = 0;   ///< Or the mean.
    double high = 0;  ///< Or the standard deviation.

    static constexpr Scheme constant(double value) { return {Kind::constant, value, value}; }
    static constexpr Scheme uniform(double low, double high) { return {Kind::uniform, low, high}; }
    static constexpr Scheme normal(double mean, double deviation) { return {Kind::normal, mean, deviation}; }
    /// Uniform within sqrt(6 / (in + out)), for a shape [out, in, kernel...].
    static constexpr Scheme xavier() { return {Kind::xavier}; }
    /// Uniform within sqrt(6 / in), for a shape [out, in, kernel...].
    static constexpr Scheme kaiming() { return {Kind::kaiming}; }
    /// Uniform within sqrt(1 / count), as PyTorch starts its convolutions and recurrent layers.
    static constexpr Scheme fan_in(std::size_t count) { return {Kind::fan_in, 0, static_cast<double>(count)}; }

    constexpr bool is_random() const { return kind != Kind::constant; }

    template <Element T>
    void fill(T* out, const Dims& dims, std::uint64_t seed) const {
        StandardArithmetic::run([&] {
            const auto [from, to] = range(dims);
            for (std::size_t i = 0, count = dims.size(); i < count; ++i) {
                out[i] = static_cast<T>(kind == Kind::normal ? low + num::mul(high, gaussian(seed, i))
                                        : is_random()        ? from + num::mul(to - from, rng::unit(seed, i))
                                                             : from);
            }
        });
    }

private:
    /// Box and Muller's transform of two numbers of the stream, through Tenon's own functions.
    static double gaussian(std::uint64_t seed, std::uint64_t index) {
        const double radius = num::sqrt(-2 * num::log(1 - rng::unit(seed, 2 * index)));
        return num::mul(radius, num::cos(num::mul(2 * std::numbers::pi, rng::unit(seed, 2 * index + 1))));
    }

    std::pair<double, double> range(const Dims& dims) const {
        if (kind == Kind::fan_in) return {-std::sqrt(1 / high), std::sqrt(1 / high)};
        if (kind != Kind::xavier && kind != Kind::kaiming) return {low, high};
        const std::size_t fans = dims.size(1) + (kind == Kind::xavier ? dims[0] * dims.size(2) : 0);
        const double limit = std::sqrt(6 / static_cast<double>(fans));
        return {-limit, limit};
    }
};

template <AnyTensor X>
X make(const Scheme& scheme, std::uint64_t seed) {
    return X::build([&](auto* out) { scheme.fill(out, X::shape::dims, seed); });
}

template <AnyTensor X>
X uniform(std::uint64_t seed, double low = 0, double high = 1) {
    return make<X>(Scheme::uniform(low, high), seed);
}

template <AnyTensor X>
X normal(std::uint64_t seed, double mean = 0, double deviation = 1) {
    return make<X>(Scheme::normal(mean, deviation), seed);
}

template <AnyTensor X>
    requires(X::rank >= 2)
X xavier_uniform(std::uint64_t seed) {
    return make<X>(Scheme::xavier(), seed);
}

template <AnyTensor X>
    requires(X::rank >= 2)
X kaiming_uniform(std::uint64_t seed) {
    return make<X>(Scheme::kaiming(), seed);
}

}  // namespace tenon::init
