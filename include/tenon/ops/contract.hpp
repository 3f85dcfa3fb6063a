// Typed matrix products.
#pragma once

#include "tenon/ops/dispatch.hpp"
#include "tenon/ops/primitives/matmul.hpp"

namespace tenon {
namespace rule {

template <bool Transposed>
struct Matmul : Direct<Matmul<Transposed>> {
    static constexpr prim::Matmul primitive(const Dims& /*a*/, const Dims& /*b*/) { return {{}, Transposed}; }
};

}  // namespace rule

/// [..., k] times [k, n] gives [..., n], and [batch..., m, k] times [batch..., k, n] gives [batch..., m, n].
inline constexpr Operation<rule::Matmul<false>> matmul;

/// The same, with the right operand stored as [..., n, k].
inline constexpr Operation<rule::Matmul<true>> matmul_transposed;

}  // namespace tenon
