// The typed handle to a node: what a traced function sees in place of a tensor.
#pragma once

#include "tenon/graph/value.hpp"
#include "tenon/tensor/view.hpp"

namespace tenon {

/// A tensor-to-be. Operations on it add nodes to its graph; mixing two graphs is an error.
template <class T, std::size_t... Lengths>
class Var {
public:
    using value_type = T;
    using shape = Shape<Lengths...>;
    static constexpr std::size_t rank = shape::rank;
    static constexpr Type type{dtype_of<T>, shape::dims};

    /// The checked cast from an untyped node.
    explicit Var(Value value) : value_{std::move(value)} { value_.require(type); }

    static constexpr std::size_t size() { return shape::size; }
    const Value& value() const { return value_; }

    /// One entry of the leading axis, and one element at rank 0. Both fail if an index is out of range.
    /// They are defined with the operations, in "tenon/ops/arrange.hpp".
    auto operator[](std::size_t index) const
        requires(sizeof...(Lengths) > 0);
    template <std::integral... Indices>
        requires(sizeof...(Indices) == sizeof...(Lengths))
    auto operator()(Indices... indices) const;

private:
    Value value_;
};

namespace detail {

template <class X>
inline constexpr bool is_var = false;
template <class T, std::size_t... Lengths>
inline constexpr bool is_var<Var<T, Lengths...>> = true;

}  // namespace detail

template <class X>
concept AnyVar = detail::is_var<X>;

/// What operations take: a `Tensor` or a `TensorView`, which they compute on, or a `Var`, which they record.
template <class X>
concept Operand = AnyTensor<X> || AnyView<X> || AnyVar<X>;

template <class T, AnyShape S>
using VarOf = typename S::template Of<Var, T>;

/// The `Var` and the `Tensor` with the element type and shape of `X`.
template <Operand X>
using VarLike = VarOf<typename X::value_type, typename X::shape>;
template <Operand X>
using TensorLike = TensorOf<typename X::value_type, typename X::shape>;

namespace detail {

template <class X>
struct Owner : std::type_identity<X> {};
template <class T, std::size_t... Lengths>
struct Owner<TensorView<T, Lengths...>> : std::type_identity<Tensor<std::remove_const_t<T>, Lengths...>> {};

}  // namespace detail

/// What an operation that keeps the shape returns for an `X`: the same type, but a `Tensor` for a view.
template <class X>
using Owned = typename detail::Owner<X>::type;

/// The node of a `Var`, or a new constant in `builder` for a `Tensor`.
template <Operand X>
decltype(auto) lift(const Builder& builder, const X& x) {
    if constexpr (AnyVar<X>) {
        return x.value();
    } else {
        return builder.constant(x.array());
    }
}

/// The graph of the first `Var` among the arguments.
template <class First, class... Rest>
    requires(AnyVar<First> || ... || AnyVar<Rest>)
const Builder& builder_of(const First& first, const Rest&... rest) {
    if constexpr (AnyVar<First>) {
        return first.value().builder();
    } else {
        return builder_of(rest...);
    }
}

}  // namespace tenon
