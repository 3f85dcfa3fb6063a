// Typed operations that rearrange elements.
#pragma once

#include "tenon/ops/dispatch.hpp"
#include "tenon/ops/primitives/indexing.hpp"
#include "tenon/ops/primitives/views.hpp"

namespace tenon {

inline constexpr Cause axis_count_differs{"{} axes are given, but it takes {}"};

namespace detail {

// For composites that compute their attributes. Where one of these would change nothing, it records nothing.

template <Dims To, Operand X>
constexpr auto reshaped(const X& x) {
    if constexpr (X::shape::dims == To) {
        return Owned<X>(x);
    } else {
        return invoke_primitive<prim::Reshape{{}, To}>(x);
    }
}

template <Dims Axes, Operand X>
constexpr auto permuted(const X& x) {
    if constexpr (Axes == Dims::iota(X::rank)) {
        return Owned<X>(x);
    } else {
        return invoke_primitive<prim::Permute{{}, Axes}>(x);
    }
}

template <Dims To, Operand X>
constexpr auto stretched(const X& x) {
    if constexpr (X::shape::dims == To) {
        return Owned<X>(x);
    } else {
        return invoke_primitive<prim::Broadcast{{}, To}>(x);
    }
}

/// The permutation that exchanges two axes.
constexpr Dims swapping(std::size_t rank, std::size_t a, std::size_t b) {
    return Dims::iota(rank).with(a, b).with(b, a);
}

}  // namespace detail

namespace rule {

template <std::size_t... Lengths>
struct Reshape : Direct<Reshape<Lengths...>> {
    static constexpr prim::Reshape primitive(const Dims& /*x*/) { return {{}, {Lengths...}}; }
};

template <std::size_t... Lengths>
struct BroadcastTo : Direct<BroadcastTo<Lengths...>> {
    static constexpr prim::Broadcast primitive(const Dims& /*x*/) { return {{}, {Lengths...}}; }
};

template <AnyShape Leading>
struct FlattenAfter {
    template <Operand X>
    static constexpr Inferred check() {
        if (X::rank < Leading::rank) return {rank_too_low, {X::rank, Leading::rank}};
        const Inferred leading = same_shape(Leading::dims, X::shape::dims.sub(0, Leading::rank));
        return leading.ok ? Leading::dims + Dims{X::shape::dims.size(Leading::rank)} : leading;
    }
    template <Operand X>
    static constexpr auto call(const X& x) {
        return detail::reshaped<check<X>().dims>(x);
    }
};

template <std::size_t Count>
struct RepeatLeading : Direct<RepeatLeading<Count>> {
    static constexpr prim::Broadcast primitive(const Dims& x) { return {{}, Dims{Count} + x}; }
};

template <std::size_t... Axes>
struct Permute : Direct<Permute<Axes...>> {
    static constexpr prim::Permute primitive(const Dims& /*x*/) { return {{}, {Axes...}}; }
};

template <std::size_t... Axes>
struct Transpose {
    template <Operand X>
    static constexpr Inferred check() {
        if (sizeof...(Axes) != 0 && sizeof...(Axes) != 2) return {axis_count_differs, {sizeof...(Axes), 2}};
        if (X::rank < 2) return {rank_too_low, {X::rank, 2}};
        for (const std::size_t axis : Dims{Axes...}) {
            if (axis >= X::rank) return {axis_out_of_range, {axis, X::rank}};
        }
        return prim::Permute{{}, order(X::rank)}.shape(X::shape::dims);
    }
    template <Operand X>
    static constexpr auto call(const X& x) {
        return detail::permuted<order(X::rank)>(x);
    }

    static constexpr Dims order(std::size_t rank) {
        const Dims pair{Axes..., rank - 2, rank - 1};
        return detail::swapping(rank, pair[0], pair[1]);
    }
};

template <std::size_t Axis, std::size_t Start, std::size_t Count, std::size_t Step>
struct Slice : Direct<Slice<Axis, Start, Count, Step>> {
    static constexpr prim::Slice primitive(const Dims& /*x*/) { return {{}, Axis, Start, Count, Step}; }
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
    return detail::stretched<Like::shape::dims>(x);
}

/// Keeps the leading shape, which must be that of the operand, and merges the axes after it into one.
template <AnyShape Leading>
inline constexpr Operation<rule::FlattenAfter<Leading>> flatten_after;

/// `Count` copies along a new leading axis.
template <std::size_t Count>
inline constexpr Operation<rule::RepeatLeading<Count>> repeat_leading;

/// Axis i of the result is the i-th of `Axes`.
template <std::size_t... Axes>
inline constexpr Operation<rule::Permute<Axes...>> permute;

/// `transpose<A, B>(x)` exchanges two axes, and `transpose(x)` the last two.
TENON_ON_AXES(transpose, rule::Transpose)

/// `Count` entries of one axis, from `Start`, `Step` apart.
template <std::size_t Axis, std::size_t Start, std::size_t Count, std::size_t Step = 1>
inline constexpr Operation<rule::Slice<Axis, Start, Count, Step>> slice;

/// The first `Count` entries of one axis.
template <std::size_t Axis, std::size_t Count>
inline constexpr Operation<rule::Slice<Axis, 0, Count, 1>> take;

/// The same value, with a zero derivative.
inline constexpr Operation<rule::Detach> detach;

/// `gather(table, indices)`: the entries of the leading axis that `int` indices name. Fails if one is out of range.
inline constexpr Operation<rule::Gather> gather;

template <class T, std::size_t... Lengths>
auto Var<T, Lengths...>::operator[](std::size_t index) const
    requires(sizeof...(Lengths) > 0)
{
    using Entry = ShapeFrom<shape::dims.sub(1)>;
    const Value row = dyn::slice(value_, 0, detail::checked_index(index, shape::dims[0]), 1);
    return VarOf<T, Entry>{dyn::reshape(row, Entry::dims)};
}

template <class T, std::size_t... Lengths>
template <std::integral... Indices>
    requires(sizeof...(Indices) == sizeof...(Lengths))
auto Var<T, Lengths...>::operator()(Indices... indices) const {
    return detail::reshaped<Dims{size()}>(*this)[detail::checked_position<Lengths...>(indices...)];
}

}  // namespace tenon
