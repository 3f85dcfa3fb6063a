// Seeded random tensors. The same seed gives the same elements on every machine.
#pragma once

#include "tenon/scalar/arithmetic.hpp"
#include "tenon/scalar/environment.hpp"
#include "tenon/scalar/random.hpp"
#include "tenon/tensor/tensor.hpp"

namespace tenon::init {

/// How to fill a tensor, apart from its element type. Values are drawn in binary64 and then converted.
struct Scheme {
    enum class Kind : std::uint8_t { constant, uniform, xavier, kaiming };

    Kind kind = Kind::constant;
    double low = 0;
    double high = 0;

    static constexpr Scheme constant(double value) { return {Kind::constant, value, value}; }
    static constexpr Scheme uniform(double low, double high) { return {Kind::uniform, low, high}; }
    /// Uniform within sqrt(6 / (in + out)), for a shape [out, in, kernel...].
    static constexpr Scheme xavier() { return {Kind::xavier}; }
    /// Uniform within sqrt(6 / in), for a shape [out, in, kernel...].
    static constexpr Scheme kaiming() { return {Kind::kaiming}; }

    constexpr bool is_random() const { return kind != Kind::constant; }

    template <Element T>
    void fill(T* out, const Dims& dims, std::uint64_t seed) const {
        StandardArithmetic::run([&] {
            const auto [from, to] = range(dims);
            for (std::size_t i = 0, count = dims.size(); i < count; ++i) {
                out[i] = static_cast<T>(is_random() ? from + num::mul(to - from, rng::unit(seed, i)) : from);
            }
        });
    }

private:
    std::pair<double, double> range(const Dims& dims) const {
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
