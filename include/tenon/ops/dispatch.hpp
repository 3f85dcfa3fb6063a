// The typed front end: checks an operation's shapes at compile time, then computes it or records it.
#pragma once

#include "tenon/graph/var.hpp"
#include "tenon/ops/tuned.hpp"
#include "tenon/scalar/environment.hpp"

namespace tenon {
namespace detail {

/// Builds a tensor under the standard rounding and flushing modes.
template <AnyTensor Out, class Fill>
constexpr Out compute(const Fill& fill) {
    if (!std::is_constant_evaluated() && !StandardArithmetic::active()) [[unlikely]] {
        return StandardArithmetic::run([&] { return Out::build(fill); });
    }
    return Out::build(fill);
}

/// One copy serves all shapes, which keeps builds short.
template <prim::Primitive P, std::same_as<Value>... Values>
[[gnu::noinline]] Value record(const P& primitive, const Values&... operands) {
    return dyn::apply(primitive, {operands...});
}

template <class Rule, class... Args>
inline constexpr Inferred fit = Rule::template check<Args...>();

/// `result`, unless the operands' element types differ.
template <Operand First, Operand... Rest>
constexpr Inferred if_same_elements(const Inferred& result) {
    if ((std::same_as<typename First::value_type, typename Rest::value_type> && ...)) return result;
    return {element_types_differ, {}};
}

}  // namespace detail

/// Applies one primitive whose shape rule holds: eagerly on tensors, or by recording it if an operand is a `Var`.
template <auto P, Operand First, Operand... Rest>
    requires prim::Primitive<std::remove_const_t<decltype(P)>> && (P.shape(First::shape::dims, Rest::shape::dims...).ok)
constexpr auto invoke_primitive(const First& first, const Rest&... rest) {
    using T = typename First::value_type;
    constexpr Dims dims = P.shape(First::shape::dims, Rest::shape::dims...).dims;
    using S = ShapeFrom<dims>;
    if constexpr ((AnyVar<First> || ... || AnyVar<Rest>)) {
        const Builder& builder = builder_of(first, rest...);
        return VarOf<T, S>{detail::record(P, lift(builder, first), lift(builder, rest)...)};
    } else if constexpr (requires { P.keeps_order; } && AnyTensor<First> && !detail::is_inline<T, S::size>) {
        return TensorOf<T, S>::from(Array{{dtype_of<T>, S::dims}, first.array().block()});
    } else {
        return detail::compute<TensorOf<T, S>>([&](T* out) {
            if constexpr (detail::is_worth_tuning<std::remove_const_t<decltype(P)>, T>(P, S::dims, First::shape::dims,
                                                                                       Rest::shape::dims...)) {
                if (!std::is_constant_evaluated() &&
                    detail::ran_tuned(P, out,
                                      {{first.data(), &First::shape::dims}, {rest.data(), &Rest::shape::dims}...}))
                    return;
            }
            P.run(Policy::checked_cpu(), prim::Span<T>{out, S::dims},
                  prim::Span<const T>{first.data(), First::shape::dims},
                  prim::Span<const typename Rest::value_type>{rest.data(), Rest::shape::dims}...);
        });
    }
}

/// A public operation. `Rule::check<Args...>()` gives the shape or the fault, and `Rule::call` does the work.
/// A fault selects the deleted overload: one short error at the caller's line, and `requires` sees it too.
template <class Rule>
struct Operation {
    template <Operand... Args>
        requires(detail::fit<Rule, Args...>.ok)
    constexpr auto operator()(const Args&... args) const {
        return Rule::call(args...);
    }

    template <Operand... Args, class ShapeError = Diagnosis<detail::fit<Rule, Args...>>>
    void operator()(const Args&...) const = delete;
};

namespace rule {

/// The operation that is one primitive. `Make::primitive(dims...)` chooses its attributes from the operands' shapes.
template <class Make>
struct Direct {
    template <Operand... Args>
    static constexpr Inferred check() {
        return detail::if_same_elements<Args...>(Make::primitive(Args::shape::dims...).shape(Args::shape::dims...));
    }

    template <Operand... Args>
    static constexpr auto call(const Args&... args) {
        return invoke_primitive<Make::primitive(Args::shape::dims...)>(args...);
    }
};

}  // namespace rule
}  // namespace tenon

/// Defines an `Operation` whose axes may be left out: `name<Axes...>(args...)` and `name(args...)` apply the rule
/// `Rule<Axes...>`.
#define TENON_ON_AXES(name, Rule)                                                                  \
    template <std::size_t... Axes, ::tenon::Operand... Args>                                       \
        requires(::tenon::detail::fit<Rule<Axes...>, Args...>.ok)                                  \
    constexpr auto name(const Args&... args) {                                                     \
        return Rule<Axes...>::call(args...);                                                       \
    }                                                                                              \
    template <std::size_t... Axes, ::tenon::Operand... Args,                                       \
              class ShapeError = ::tenon::Diagnosis<::tenon::detail::fit<Rule<Axes...>, Args...>>> \
    void name(const Args&...) = delete;
