// Primitives that users define. Such a struct is written as Tenon's own are: see `prim::Elementwise` for a function of
// elements, and "tenon/ops/primitive.hpp" for any other. Its derivative and interval rules are optional.
//
// Its kernel is compiled for `float`, `double`, the type that it is traced in, and each type of an optional member
// `using Scalars = std::tuple<...>`.
#pragma once

#include <tuple>

#include "tenon/ops/bound.hpp"
#include "tenon/ops/primitives/kernel.hpp"

namespace tenon {
namespace prim {

/// The rules of a user's primitive, with its type erased. Each reads the attributes from the `Op`.
struct Definition {
    using Derivative = Value (*)(const Op&, const Site&, std::size_t, const Value&);

    std::string_view name;
    bool pointwise = false;
    std::size_t attribute_bytes = 0;
    Inferred (*shape)(const Op&, std::span<const Dims>) = nullptr;
    std::string (*attributes)(const Op&) = nullptr;
    Kernel (*kernel)(DType) = nullptr;
    Derivative push = nullptr;  ///< These three are null where the primitive has none.
    Derivative pull = nullptr;
    bound::Bound (*enclose)(const Op&, std::span<const bound::Bound>) = nullptr;

    /// The rules as passes call them. Each fails if the one that it needs is missing.
    std::string describe(const Op& op) const;
    Value derive(Derivative rule, const Op& op, const Site& at, std::size_t i, const Value& factor) const;
    bound::Bound bound_of(const Op& op, std::span<const bound::Bound> operands) const;
    Value batch(const Op& op, const Batch& operands) const;
};

/// How a user's primitive stands in a graph. Its bytes begin with that primitive's, so `Op::as` reads either.
template <std::size_t Arity>
struct Custom : Base<Arity> {
    static constexpr std::string_view name = std::array{"custom/1", "custom/2", "custom/3"}[Arity - 1];

    std::array<char, 120> held{};
    const Definition* definition = nullptr;

    std::string_view title() const { return definition != nullptr ? definition->name : name; }
    std::string attributes() const { return definition->describe(*this); }
    Inferred shape(const std::same_as<Dims> auto&... dims) const {
        return definition->shape(*this, std::array{dims...});
    }
    Value push(const Site& at, std::size_t i, const Value& tangent) const {
        return definition->derive(definition->push, *this, at, i, tangent);
    }
    Value pull(const Site& at, std::size_t i, const Value& cotangent) const {
        return definition->derive(definition->pull, *this, at, i, cotangent);
    }
    Value batch(const Batch& operands) const { return definition->batch(*this, operands); }
    bound::Bound enclose(const std::same_as<bound::Bound> auto&... x) const {
        return definition->bound_of(*this, std::array{x...});
    }
};

template <class P>
concept UserDefined = std::same_as<P, Custom<P::arity>>;

/// Returns `call(operand(0), ..., operand(P::arity - 1))`.
template <Primitive P>
constexpr decltype(auto) with_operands(auto operand, auto call) {
    return [&]<std::size_t... I>(std::index_sequence<I...>) -> decltype(auto) {
        return call(operand(I)...);
    }(std::make_index_sequence<P::arity>{});
}

/// Whether `P` has an interval rule of its own.
template <class P>
concept Enclosing = requires(const P& primitive, const bound::Bound& x) { primitive.enclose(x); } ||
                    requires(const P& primitive, const bound::Bound& x) { primitive.enclose(x, x); } ||
                    requires(const P& primitive, const bound::Bound& x) { primitive.enclose(x, x, x); };

/// That rule, for the `P` that `op` holds.
template <Enclosing P>
bound::Bound enclose_as(const Op& op, std::span<const bound::Bound> in) {
    return with_operands<P>([&](std::size_t i) -> const bound::Bound& { return in[i]; },
                            [&](const auto&... x) { return op.as<P>().enclose(x...); });
}

namespace detail {

template <class P, class... Ts>
Kernel kernel_among(DType dtype, const std::tuple<Ts...>* /*types*/) {
    Kernel found = nullptr;
    ((found = dtype == dtype_of<Ts> ? kernel_of<P, Ts>() : found), ...);
    return found;
}

template <class P, class T>
constexpr Definition define() {
    Definition rules{P::name, Pointwise<P>, std::is_empty_v<P> ? 0 : sizeof(P)};
    rules.shape = [](const Op& op, std::span<const Dims> in) -> Inferred {
        return with_operands<P>([&](std::size_t i) -> const Dims& { return in[i]; },
                                [&](const auto&... dims) { return op.as<P>().shape(dims...); });
    };
    rules.attributes = [](const Op& op) -> std::string { return op.as<P>().attributes(); };
    rules.kernel = [](DType dtype) {
        if constexpr (requires { typename P::Scalars; }) {
            if (const Kernel listed = kernel_among<P>(dtype, static_cast<typename P::Scalars*>(nullptr))) return listed;
        }
        return kernel_among<P>(dtype, static_cast<std::tuple<float, double, T>*>(nullptr));
    };
    if constexpr (requires(const P& own, const Site& at) { own.chain(at, std::size_t{}, at.out); }) {
        rules.push = rules.pull = [](const Op& op, const Site& at, std::size_t i, const Value& factor) -> Value {
            return op.as<P>().chain(at, i, factor);
        };
    }
    if constexpr (requires(const P& own, const Site& at) { own.push(at, std::size_t{}, at.out); }) {
        rules.push = [](const Op& op, const Site& at, std::size_t i, const Value& tangent) -> Value {
            return op.as<P>().push(at, i, tangent);
        };
    }
    if constexpr (requires(const P& own, const Site& at) { own.pull(at, std::size_t{}, at.out); }) {
        rules.pull = [](const Op& op, const Site& at, std::size_t i, const Value& cotangent) -> Value {
            return op.as<P>().pull(at, i, cotangent);
        };
    }
    if constexpr (Enclosing<P>) rules.enclose = enclose_as<P>;
    return rules;
}

template <class P, class T>
inline constexpr Definition definition_of = define<P, T>();

}  // namespace detail

/// A user's primitive as an `Op`, for `dyn::apply`.
template <Element T = float, Primitive P>
Op custom_op(const P& primitive) {
    static_assert(P::arity >= 1 && P::arity <= Operands::most && !P::indexed, "it takes 1 to 3 operands of one type");
    Custom<P::arity> custom;
    static_assert(sizeof(P) <= sizeof custom.held, "its attributes take at most 120 bytes");
    if constexpr (!std::is_empty_v<P>) std::memcpy(custom.held.data(), &primitive, sizeof(P));
    custom.definition = &detail::definition_of<P, T>;
    return custom;
}

}  // namespace prim

namespace rule {

template <auto P>
struct Custom {
    template <Operand... Args>
    static constexpr Inferred check() {
        return detail::if_same_elements<Args...>(P.shape(Args::shape::dims...));
    }

    template <Operand First, Operand... Rest>
    static auto call(const First& first, const Rest&... rest) {
        using T = typename First::value_type;
        using S = ShapeFrom<check<First, Rest...>().dims>;
        if constexpr ((AnyVar<First> || ... || AnyVar<Rest>)) {
            const Builder& builder = builder_of(first, rest...);
            return VarOf<T, S>{dyn::apply(prim::custom_op<T>(P), {lift(builder, first), lift(builder, rest)...})};
        } else {
            return detail::compute<TensorOf<T, S>>([&](T* out) {
                prim::run_reference<std::remove_const_t<decltype(P)>, T>(
                    P, Policy::checked_cpu(),
                    {out, &S::dims, {first.data(), rest.data()...}, {&First::shape::dims, &Rest::shape::dims...}});
            });
        }
    }
};

}  // namespace rule

/// `custom<Cube{}>(x)`: a user's primitive as an operation on tensors and `Var`s.
template <auto P>
inline constexpr Operation<rule::Custom<P>> custom;

}  // namespace tenon
