// Typed reductions.
#pragma once

#include "tenon/ops/arrange.hpp"
#include "tenon/ops/primitives/reductions.hpp"

namespace tenon {

inline constexpr Cause elements_are_not_real{"it takes real elements"};

/// How a reduction combines elements.
enum class Reducer : std::uint8_t { sum, mean, max, min };

namespace detail {

/// Whether `how` can combine `count` elements of type `T`.
template <class T>
constexpr Inferred if_reducible(Reducer how, std::size_t count, const Dims& result) {
    if (how == Reducer::mean && !Real<T>) return {elements_are_not_real, {}};
    if (how != Reducer::sum && count == 0) return {nothing_to_reduce, {}};
    return result;
}

/// Where the last run of neighbours begins in a list of ascending axes.
constexpr std::size_t last_run(const Dims& axes) {
    std::size_t first = axes.rank - 1;
    while (first > 0 && axes[first - 1] + 1 == axes[first]) --first;
    return first;
}

/// `x` without its ascending `Axes`. Each run of neighbouring axes is one primitive, and the last goes first.
template <Reducer How, Dims Axes, Operand X>
constexpr auto reduced(const X& x) {
    using T = typename X::value_type;
    if constexpr (Axes.rank == 0) {
        return Owned<X>(x);
    } else if constexpr (How == Reducer::mean) {
        return reduced<Reducer::sum, Axes>(x) / prim::Permute{{}, Axes}.reorder(X::shape::dims).size();
    } else if constexpr (How == Reducer::min && Real<T>) {
        return -reduced<Reducer::max, Axes>(-x);
    } else if constexpr (How == Reducer::min) {
        // -1 - x reverses the order of integers, signed or not, and never overflows.
        return static_cast<T>(-1) - reduced<Reducer::max, Axes>(static_cast<T>(-1) - x);
    } else {
        using P = std::conditional_t<How == Reducer::sum, prim::Sum, prim::Amax>;
        constexpr std::size_t run = last_run(Axes);
        return reduced<How, Axes.sub(0, run)>(invoke_primitive<P{{{}, Axes[run], Axes.back() + 1}}>(x));
    }
}

}  // namespace detail

namespace rule {

template <Reducer How, std::size_t... Axes>
struct Reduce {
    template <Operand X>
    static constexpr Inferred check() {
        for (const std::size_t axis : Dims{Axes...}) {
            if (axis >= X::rank) return {axis_out_of_range, {axis, X::rank}};
            if (((Axes == axis ? 1 : 0) + ... + 0) > 1) return {axis_repeats, {axis}};
        }
        const auto lengths = [](const Dims& axes) { return prim::Permute{{}, axes}.reorder(X::shape::dims); };
        return detail::if_reducible<typename X::value_type>(How, lengths(chosen(X::rank, true)).size(),
                                                            lengths(chosen(X::rank, false)));
    }
    template <Operand X>
    static constexpr auto call(const X& x) {
        return detail::reduced<How, chosen(X::rank, true)>(x);
    }

    /// The axes that are reduced, or those that are not.
    static constexpr Dims chosen(std::size_t rank, bool reduced) {
        Dims axes;
        for (std::size_t axis = 0; axis < rank; ++axis) {
            if (((Axes == axis) || ... || (sizeof...(Axes) == 0)) == reduced) axes.push_back(axis);
        }
        return axes;
    }
};

template <std::size_t... Axes>
struct Sum : Reduce<Reducer::sum, Axes...> {};
template <std::size_t... Axes>
struct Mean : Reduce<Reducer::mean, Axes...> {};
template <std::size_t... Axes>
struct Amax : Reduce<Reducer::max, Axes...> {};
template <std::size_t... Axes>
struct Amin : Reduce<Reducer::min, Axes...> {};

}  // namespace rule

/// `sum<Axes...>(x)` removes those axes, and `sum(x)` all of them. So do the others.
TENON_ON_AXES(sum, rule::Sum)
TENON_ON_AXES(mean, rule::Mean)

/// The largest and the least element, or NaN if there is one. Ties share the derivative equally.
TENON_ON_AXES(amax, rule::Amax)
TENON_ON_AXES(amin, rule::Amin)

/// `step(... step(step(start, x0), x1) ..., xn)` in row-major order. The elements of a `Var` come as rank-0 `Var`s.
template <Operand X, class Total, class Step>
    requires(!AnyVar<X> || X::size() > 0)
constexpr auto foldl(const X& x, Total start, Step step) {
    if constexpr (AnyVar<X>) {
        const auto flat = detail::reshaped<Dims{X::size()}>(x);
        auto total = step(start, flat[0]);
        for (std::size_t i = 1; i < X::size(); ++i) total = step(total, flat[i]);
        return total;
    } else {
        // The type of a step's result, so that a start of 0 does not cut the sum to integers.
        auto total = static_cast<std::remove_cvref_t<decltype(step(start, *x.begin()))>>(start);
        for (const auto& element : x) total = step(total, element);
        return total;
    }
}

}  // namespace tenon
