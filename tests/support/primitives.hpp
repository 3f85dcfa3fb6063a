// Primitives as a user writes them.
#pragma once

#include "tenon/ir/software_types.hpp"

namespace tenon::test {

/// x^3, with every optional rule.
struct Cube : prim::Elementwise<1> {
    static constexpr std::string_view name = "cube";
    using Scalars = std::tuple<Binary32, Rational>;

    template <class T>
    static T value(const T& x) {
        return num::mul(num::mul(x, x), x);
    }
    static Value chain(const prim::Site& at, std::size_t /*i*/, const Value& factor) {
        return factor * 3 * square(at.in[0]);
    }
    static bound::Bound enclose(const bound::Bound& x) { return prim::Mul::enclose(prim::Square::enclose(x), x); }
};

/// A vector rotated to the left, with none of them.
struct Rotate : prim::Base<1> {
    static constexpr std::string_view name = "rotate";
    std::size_t by = 0;

    static constexpr Inferred shape(const Dims& x) { return x.rank == 1 ? x : Inferred{ranks_differ, {x.rank, 1}}; }
    template <class T>
    void run(const Policy& /*policy*/, prim::Span<T> out, prim::Span<const T> x) const {
        for (std::size_t i = 0; i < x.dims[0]; ++i) out[i] = x[(i + by) % x.dims[0]];
    }
};

}  // namespace tenon::test
