// Typed matrix products.
#pragma once

#include "tenon/ops/arrange.hpp"
#include "tenon/ops/primitives/matmul.hpp"

namespace tenon {
namespace rule {

template <bool Transposed>
struct Matmul : Direct<Matmul<Transposed>> {
    static constexpr prim::Matmul primitive(const Dims& /*a*/, const Dims& /*b*/) { return {{}, Transposed}; }
};

/// The rule of a product that contracts the last axis of one operand with the first of the other, at fixed ranks.
template <std::size_t LeftRank, std::size_t RightRank>
struct RankedProduct {
    template <Operand A, Operand B>
    static constexpr Inferred check() {
        const Dims& a = A::shape::dims;
        const Dims& b = B::shape::dims;
        if (a.rank != LeftRank) return {ranks_differ, {a.rank, LeftRank}};
        if (b.rank != RightRank) return {ranks_differ, {b.rank, RightRank}};
        if (a.back() != b[0]) return {inner_dimensions_differ, {a.back(), b[0]}};
        return detail::if_same_elements<A, B>(a.sub(0, LeftRank - 1) + b.sub(1));
    }
};

struct Dot : RankedProduct<1, 1> {
    template <Operand U, Operand V>
    static constexpr auto call(const U& u, const V& v) {
        return reshape<>(Matmul<false>::call(u, reshape<V::size(), 1>(v)));
    }
};

struct Matvec : RankedProduct<2, 1> {
    static constexpr auto call(const auto& m, const auto& v) { return Matmul<true>::call(v, m); }
};

struct Vecmat : RankedProduct<1, 2> {
    static constexpr auto call(const auto& v, const auto& m) { return Matmul<false>::call(v, m); }
};

}  // namespace rule

/// [..., k] times [k, n] gives [..., n], and [batch..., m, k] times [batch..., k, n] gives [batch..., m, n].
inline constexpr Operation<rule::Matmul<false>> matmul;

/// The same, with the right operand stored as [..., n, k].
inline constexpr Operation<rule::Matmul<true>> matmul_transposed;

/// [k] times [k] gives rank 0.
inline constexpr Operation<rule::Dot> dot;

/// [m, k] times [k] gives [m].
inline constexpr Operation<rule::Matvec> matvec;

/// [k] times [k, n] gives [n].
inline constexpr Operation<rule::Vecmat> vecmat;

}  // namespace tenon
