// The operations that change the element type: casts, comparisons, selection and argmax.
#pragma once

#include "tenon/ops/primitives/converting.hpp"
#include "tenon/scalar/cast.hpp"

namespace tenon {

/// Each element as a `To`; see `num::cast`. Derivatives pass between real types, and stop at any other.
template <Element To, Operand X>
constexpr auto cast(const X& x) {
    if constexpr (AnyVar<X>) {
        return VarOf<To, typename X::shape>{dyn::cast(x.value(), dtype_of<To>)};
    } else {
        return detail::compute<TensorOf<To, typename X::shape>>([&](To* out) {
            for (std::size_t i = 0; i < X::size(); ++i) out[i] = num::cast<To>(x.data()[i]);
        });
    }
}

/// The `int` index along `Axis` of the first NaN, or else of the first largest element. The axis is removed.
template <std::size_t Axis, Operand X>
    requires(prim::Argmax{{}, {}, Axis}.shape(X::shape::dims).ok)
constexpr auto argmax(const X& x) {
    constexpr prim::Argmax primitive{{}, X::type.dtype, Axis};
    using S = ShapeFrom<primitive.shape(X::shape::dims).dims>;
    if constexpr (AnyVar<X>) {
        return VarOf<int, S>{dyn::argmax(x.value(), Axis)};
    } else {
        return detail::compute<TensorOf<int, S>>(
            [&](int* out) { primitive.run<typename X::value_type>({}, {out, S::dims}, {x.data(), X::shape::dims}); });
    }
}

/// The same over all elements, in row-major order.
template <Operand X>
    requires(X::size() > 0)
constexpr auto argmax(const X& x) {
    if constexpr (AnyVar<X>) {
        return Var<int>{dyn::argmax(dyn::reshape(x.value(), {X::size()}), 0)};
    } else {
        using Flat = Tensor<typename X::value_type, X::size()>;
        return argmax<0>(Flat::build([&](auto* out) { std::copy(x.begin(), x.end(), out); }));
    }
}

namespace detail {

/// Two operands of one type, or an operand and a number or a rank-0 operand.
template <class A, class B>
concept Comparable = (Operand<A> || Operand<B>) && requires(const A& a, const B& b) { less_mask(a, b); };

}  // namespace detail

/// Comparisons of each pair of elements, as `bool`s. With a NaN only `not_equal` is true.
template <class A, detail::Comparable<A> B>
constexpr auto less(const A& a, const B& b) {
    return cast<bool>(less_mask(a, b));
}
template <class A, detail::Comparable<A> B>
constexpr auto less_equal(const A& a, const B& b) {
    return cast<bool>(max(less_mask(a, b), equal_mask(a, b)));
}
template <class A, detail::Comparable<A> B>
constexpr auto greater(const A& a, const B& b) {
    return tenon::less(b, a);
}
template <class A, detail::Comparable<A> B>
constexpr auto greater_equal(const A& a, const B& b) {
    return tenon::less_equal(b, a);
}
template <class A, detail::Comparable<A> B>
constexpr auto equal(const A& a, const B& b) {
    return cast<bool>(equal_mask(a, b));
}
template <class A, detail::Comparable<A> B>
constexpr auto not_equal(const A& a, const B& b) {
    return cast<bool>(equal_mask(equal_mask(a, b), 0));
}

namespace detail {

template <class X>
struct ElementOf : std::type_identity<X> {};
template <Operand X>
struct ElementOf<X> : std::type_identity<typename X::value_type> {};

/// That of the operand among `A` and `B`, or the first number's.
template <class A, class B>
using Selected = typename ElementOf<Widest<A, B>>::type;

}  // namespace detail

/// `a` where `condition` holds, and `b` elsewhere. Numbers and rank-0 operands broadcast.
template <Operand Condition, class A, class B>
    requires std::same_as<typename Condition::value_type, bool> &&
             requires(const Condition& c, const A& a, const B& b) { where(cast<detail::Selected<A, B>>(c), a, b); }
constexpr auto select(const Condition& condition, const A& a, const B& b) {
    return where(cast<detail::Selected<A, B>>(condition), a, b);
}

}  // namespace tenon
