// Typed operations that rearrange elements.
#pragma once

#include "tenon/ops/dispatch.hpp"
#include "tenon/ops/primitives/indexing.hpp"
#include "tenon/ops/primitives/views.hpp"

namespace tenon {
namespace rule {

template <std::size_t... Lengths>
struct Reshape : Direct<Reshape<Lengths...>> {
    static constexpr prim::Reshape primitive(const Dims& /*x*/) { return {{}, {Lengths...}}; }
};

template <std::size_t... Lengths>
struct BroadcastTo : Direct<BroadcastTo<Lengths...>> {
    static constexpr prim::Broadcast primitive(const Dims& /*x*/) { return {{}, {Lengths...}}; }
};

struct Detach : Direct<Detach> {
    static constexpr prim::Detach primitive(const Dims& /*x*/) { return {}; }
};

struct Gather {
    template <Operand Table, Operand Indices>
    static constexpr Inferred check() {
        if (!std::same_as<typename Indices::value_type, int>) return {element_types_differ, {}};
        return prim::Gather{}.shape(Table::shape::dims, Indices::shape::dims);
    }
    static constexpr auto call(const auto& table, const auto& indices) {
        return invoke_primitive<prim::Gather{}>(table, indices);
    }
};

}  // namespace rule

/// The same elements in the same order, under a shape of the same size.
template <std::size_t... Lengths>
inline constexpr Operation<rule::Reshape<Lengths...>> reshape;

/// Adds leading axes, and stretches axes of length 1.
template <std::size_t... Lengths>
inline constexpr Operation<rule::BroadcastTo<Lengths...>> broadcast_to;

/// `x`, broadcast to the shape of `like`.
template <Operand X, Operand Like>
constexpr auto broadcast_like(const X& x, const Like& /*like*/) {
    if constexpr (std::same_as<typename X::shape, typename Like::shape>) {
        return x;
    } else {
        return invoke_primitive<prim::Broadcast{{}, Like::shape::dims}>(x);
    }
}

/// The same value, with a zero derivative.
inline constexpr Operation<rule::Detach> detach;

/// `gather(table, indices)`: the entries of the leading axis that `int` indices name. Fails if one is out of range.
inline constexpr Operation<rule::Gather> gather;

}  // namespace tenon
