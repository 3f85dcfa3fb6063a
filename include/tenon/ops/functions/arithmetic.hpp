// The four arithmetic operations, and negation.
#pragma once

#include "tenon/ops/bound.hpp"
#include "tenon/ops/elementwise.hpp"

namespace tenon {
namespace prim {

struct Neg : Elementwise<1> {
    static constexpr std::string_view name = "neg";

    template <class T>
    static constexpr T value(const T& x) {
        return static_cast<T>(-x);
    }
    static Value chain(const Site& /*at*/, std::size_t /*i*/, const auto& factor) { return -factor; }
    static bound::Bound enclose(const auto& x) { return {-x.upper, -x.lower, x.error}; }
};

struct Add : Elementwise<2> {
    static constexpr std::string_view name = "add";

    template <class T>
    static constexpr T value(const T& a, const T& b) {
        return static_cast<T>(a + b);
    }
    static Value chain(const Site& /*at*/, std::size_t /*i*/, const Value& factor) { return factor; }
    static bound::Bound enclose(const auto& a, const auto& b) {
        return bound::rounded(a.lower + b.lower, a.upper + b.upper, bound::add_up(a.error, b.error));
    }
};

struct Sub : Elementwise<2> {
    static constexpr std::string_view name = "sub";

    template <class T>
    static constexpr T value(const T& a, const T& b) {
        return static_cast<T>(a - b);
    }
    static Value chain(const Site& /*at*/, std::size_t i, const auto& factor) { return i == 0 ? factor : -factor; }
    static bound::Bound enclose(const auto& a, const auto& b) {
        return bound::rounded(a.lower - b.upper, a.upper - b.lower, bound::add_up(a.error, b.error));
    }
};

struct Mul : Elementwise<2> {
    static constexpr std::string_view name = "mul";

    template <class T>
    static constexpr T value(const T& a, const T& b) {
        return num::mul(a, b);
    }
    static Value chain(const Site& at, std::size_t i, const auto& factor) { return factor * at.in[1 - i]; }

    /// |a'b' - ab| <= |a' - a| |b'| + |a| |b' - b|.
    static bound::Bound enclose(const auto& a, const auto& b) {
        using namespace bound;
        return at_corners(Mul{}, a, b, add_up(mul_up(a.error, magnitude(b)), mul_up(magnitude(a), b.error)));
    }
};

struct Div : Elementwise<2> {
    static constexpr std::string_view name = "div";

    template <class T>
        requires(!std::integral<T>)
    static constexpr T value(const T& a, const T& b) {
        return num::div(a, b);
    }
    static Value chain(const Site& at, std::size_t i, const auto& factor) {
        return (i == 0 ? factor : -factor * at.out) / at.in[1];
    }

    /// |a'/b' - a/b| <= (|a' - a| + |a/b| |b' - b|) / |b'|, where b keeps clear of zero.
    static bound::Bound enclose(const auto& a, const auto& b) {
        using namespace bound;
        const auto least = decltype(b.lower){mignitude(b)};
        const Value carried = above(add_up(a.error, mul_up(above(magnitude(a) / least), b.error)) / least);
        return only_where(least, at_corners(Div{}, a, b, carried));
    }
};

}  // namespace prim

TENON_UNARY(operator-, prim::Neg)
TENON_BINARY(operator+, prim::Add)
TENON_BINARY(operator-, prim::Sub)
TENON_BINARY(operator*, prim::Mul)
TENON_BINARY(operator/, prim::Div)

}  // namespace tenon
