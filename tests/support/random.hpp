// Seeded random values for property tests. A failing test prints its seed.
#pragma once

#include <cmath>

#include "tenon/scalar/random.hpp"
#include "tenon/tensor/array.hpp"

namespace tenon::test {

class Random {
public:
    explicit Random(std::uint64_t seed) : seed_{seed} {}

    std::uint64_t bits() { return rng::bits(seed_, drawn_++); }
    std::size_t below(std::size_t count) { return bits() % count; }
    std::size_t between(std::size_t least, std::size_t most) { return least + below(most - least + 1); }
    bool chance(double probability) { return uniform(0, 1) < probability; }
    double uniform(double low, double high) { return low + (high - low) * static_cast<double>(bits() >> 11) * 0x1p-53; }

    /// Zeros, small integers, subnormal, huge and nearly cancelling numbers, among ordinary ones.
    double awkward() {
        const double sign = chance(0.5) ? 1 : -1;
        switch (below(8)) {
            case 0: return sign * static_cast<double>(below(3));
            case 1: return sign * std::ldexp(uniform(1, 2), -static_cast<int>(between(120, 150)));
            case 2: return sign * std::ldexp(uniform(1, 2), -static_cast<int>(between(20, 70)));
            case 3:
                return sign * std::ldexp(1 + 0x1p-23 * static_cast<double>(below(4)), static_cast<int>(between(0, 30)));
            default: return uniform(-2, 2);
        }
    }

    /// Elements in [-2, 2], or awkward ones, in a built-in type.
    Array array(const Type& type, bool awkward_values = false) {
        Array result;
        visit_builtin(type.dtype, [&]<class T>(T) {
            result = Array::build<T>(type.dims, [&](T* out) {
                std::generate_n(out, type.dims.size(),
                                [&] { return static_cast<T>(awkward_values ? awkward() : uniform(-2, 2)); });
            });
        });
        return result;
    }

private:
    std::uint64_t seed_;
    std::uint64_t drawn_ = 0;
};

}  // namespace tenon::test
