// The elementwise family, and its front end for tensors, variables, untyped values and numbers.
#pragma once

#include "tenon/ops/dispatch.hpp"
#include "tenon/scalar/arithmetic.hpp"

namespace tenon {
namespace prim {

/// A function of this family has:
///   value(x...)              one element of the result, for scalars and SIMD lanes alike
///   chain(site, i, factor)   `factor` times the partial derivative in operand i; it is both `push` and `pull`
///   enclose(bound...)        its interval and round-off rule; see "tenon/ops/bound.hpp"
template <std::size_t Arity>
struct Elementwise : Base<Arity> {
    template <std::same_as<Dims>... Rest>
    static constexpr Inferred shape(const Dims& first, const Rest&... rest) {
        Inferred result = first;
        ((result = result.ok ? same_shape(first, rest) : result), ...);
        return result;
    }
};

template <class P>
concept Pointwise = Primitive<P> && std::derived_from<P, Elementwise<P::arity>>;

}  // namespace prim

/// What an elementwise function takes: an `Operand` or an untyped `Value`.
template <class X>
concept Mappable = Operand<X> || std::same_as<X, Value>;

/// Its arguments when it has several: numbers too, beside at least one of the above.
template <class... Args>
concept MappableTogether = (Mappable<Args> || ...) && ((Mappable<Args> || Element<Args>) && ...);

namespace detail {

template <class X>
inline constexpr int rank_or_less = -1;
template <Operand X>
inline constexpr int rank_or_less<X> = X::rank;

/// The first operand of the highest rank: it gives the result's element type and shape.
template <class First, class... Rest>
struct WidestOf : std::type_identity<First> {};
template <class First, class Second, class... Rest>
struct WidestOf<First, Second, Rest...>
    : WidestOf<std::conditional_t<(rank_or_less<Second> > rank_or_less<First>), Second, First>, Rest...> {};

template <class... Args>
using Widest = typename WidestOf<Args...>::type;

/// One copy serves all shapes, which keeps builds short.
template <prim::Pointwise P, std::same_as<Value>... Values>
[[gnu::noinline]] Value record_map(const Values&... operands) {
    return dyn::map(P{}, {operands...});
}

/// A number as a constant of the element type `T`.
template <class T, class X>
[[gnu::noinline]] Value record_number(const Builder& builder, const X& x) {
    return lift(builder, compute<Tensor<T>>([&](T* out) { *out = static_cast<T>(x); }));
}

}  // namespace detail

namespace rule {

/// An elementwise primitive. Numbers and rank-0 operands broadcast; nothing else does.
template <prim::Pointwise P>
struct Map {
    template <class... Args>
    static constexpr Inferred check() {
        if constexpr ((std::same_as<Args, Value> || ...)) {
            return Dims{};  // checked when it is recorded
        } else {
            using Lead = detail::Widest<Args...>;
            if (!(holds<Args, typename Lead::value_type>() && ...)) return {element_types_differ, {}};
            return P::shape(dims_beside<Args, Lead>()...);
        }
    }

    template <class... Args>
    static constexpr auto call(const Args&... args) {
        using Lead = detail::Widest<Args...>;
        if constexpr ((std::same_as<Args, Value> || ...)) {
            return dyn::map(P{}, {untyped(args)...});
        } else if constexpr ((AnyVar<Args> || ...)) {
            const Builder& builder = builder_of(args...);
            return VarLike<Lead>{detail::record_map<P>(traced<typename Lead::value_type>(builder, args)...)};
        } else {
            using T = typename Lead::value_type;
            return detail::compute<TensorLike<Lead>>([&](T* out) {
                if constexpr (detail::is_worth_tuning<P, T>(P{}, Lead::shape::dims)) {
                    if (!std::is_constant_evaluated() && ran_tuned(out, as_operand<T>(args)...)) return;
                }
                for (std::size_t i = 0; i < Lead::size(); ++i) out[i] = P::value(element<T>(args, i)...);
            });
        }
    }

private:
    template <class X, class T>
    static constexpr bool holds() {
        if constexpr (Operand<X>) {
            return std::same_as<typename X::value_type, T>;
        } else {
            return detail::NumberFor<X, T>;
        }
    }

    template <class X, class Lead>
    static constexpr Dims dims_beside() {
        if constexpr (Operand<X>) {
            if (X::rank > 0) return X::shape::dims;
        }
        return Lead::shape::dims;
    }

    template <class X>
    static dyn::Term untyped(const X& x) {
        if constexpr (std::same_as<X, Value>) {
            return x;
        } else {
            return static_cast<double>(x);
        }
    }

    template <class T, class X>
    static decltype(auto) traced(const Builder& builder, const X& x) {
        if constexpr (Operand<X>) {
            return lift(builder, x);
        } else {
            return detail::record_number<T>(builder, x);
        }
    }

    template <class T, class X>
    static decltype(auto) as_operand(const X& x) {
        if constexpr (Operand<X>) {
            return x;
        } else {
            return Tensor<T>{static_cast<T>(x)};
        }
    }

    template <Native T, Operand... Xs>
    static bool ran_tuned(T* out, const Xs&... xs) {
        return detail::ran_tuned(P{}, out, {{xs.data(), &Xs::shape::dims}...});
    }

    template <class T, class X>
    static constexpr T element(const X& x, std::size_t i) {
        if constexpr (Operand<X>) {
            return x.data()[X::rank == 0 ? 0 : i];
        } else {
            return static_cast<T>(x);
        }
    }
};

}  // namespace rule
}  // namespace tenon

// Elementwise operations are functions, not `Operation` objects, so that they overload with those of <cmath>.

/// Defines `name(x)` as the elementwise primitive `P`.
#define TENON_UNARY(name, P)                       \
    template <::tenon::Mappable X>                 \
    constexpr ::tenon::Owned<X> name(const X& x) { \
        return ::tenon::rule::Map<P>::call(x);     \
    }

/// Defines `name(a, b)` as the elementwise primitive `P`, with the deleted twin of `Operation`.
#define TENON_BINARY(name, P)                                                                              \
    template <class A, class B>                                                                            \
        requires ::tenon::MappableTogether<A, B> && (::tenon::detail::fit<::tenon::rule::Map<P>, A, B>.ok) \
    constexpr auto name(const A& a, const B& b) {                                                          \
        return ::tenon::rule::Map<P>::call(a, b);                                                          \
    }                                                                                                      \
    template <class A, class B, class = std::enable_if_t<::tenon::MappableTogether<A, B>>,                 \
              class ShapeError = ::tenon::Diagnosis<::tenon::detail::fit<::tenon::rule::Map<P>, A, B>>>    \
    void name(const A&, const B&) = delete;
