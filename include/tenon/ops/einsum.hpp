// Operations that are written as patterns of named axes, and their lowering to products, sums and views.
#pragma once

#include "tenon/ops/contract.hpp"
#include "tenon/ops/pattern.hpp"
#include "tenon/ops/reduce.hpp"

namespace tenon {
namespace pattern {

/// The entries of `axes` that are in `others`, or that are not.
constexpr Dims among(const Dims& axes, const Dims& others, bool wanted = true) {
    Dims result;
    for (const std::size_t axis : axes) {
        if (has(others, axis) == wanted) result.push_back(axis);
    }
    return result;
}

/// Where each of `wanted` first stands in `axes`.
constexpr Dims places(const Dims& wanted, const Dims& axes) {
    Dims result;
    for (const std::size_t axis : wanted)
        result.push_back(static_cast<std::size_t>(std::find(axes.begin(), axes.end(), axis) - axes.begin()));
    return result;
}

constexpr Dims pick(const Dims& list, const Dims& positions) { return prim::Permute{{}, positions}.reorder(list); }

/// The entries of `list` at a term's axes whose length is not 1. Leaving the others out is what broadcasts them.
constexpr Dims proper(const Term& term, const Dims& list) {
    Dims result;
    for (std::size_t i = 0; i < list.rank; ++i) {
        if (term.lengths[i] != 1) result.push_back(list[i]);
    }
    return result;
}

/// The first two places that hold the same axis, or none.
constexpr Dims repeated(const Dims& axes) {
    const Dims firsts = places(axes, axes);
    for (std::size_t i = 0; i < axes.rank; ++i) {
        if (firsts[i] != i) return {firsts[i], i};
    }
    return {};
}

/// An operand with the pattern's number for each of its axes.
template <Dims Axes, Operand X>
struct Named {
    static constexpr Dims axes = Axes;
    X value;

    static constexpr Dims lengths(const Dims& some) { return pick(X::shape::dims, places(some, Axes)); }

    /// The value with its axes in this order, and then in this shape.
    template <Dims Order, Dims To>
    constexpr auto arranged() const {
        return detail::reshaped<To>(detail::permuted<places(Order, Axes)>(value));
    }
};

/// `x` under these names. An axis that is named twice gives its diagonal.
template <Dims Axes, Operand X>
constexpr auto named(const X& x) {
    constexpr Dims pair = repeated(Axes);
    if constexpr (pair.rank == 0) {
        return Named<Axes, X>{x};
    } else {
        constexpr Dims others = among(Dims::iota(X::rank), pair, false);
        constexpr std::size_t n = X::shape::dims[pair[0]];
        const auto flat =
            detail::reshaped<pick(X::shape::dims, others) + Dims{n * n}>(detail::permuted<others + pair>(x));
        return named<pick(Axes, others + pair.sub(1))>(slice<others.rank, 0, n, n + 1>(flat));
    }
}

/// `x` with all axes but those in `Kept` reduced.
template <Reducer How, Dims Kept, class X>
constexpr auto keeping(const X& x) {
    return named<among(X::axes, Kept)>(detail::reduced<How, places(among(X::axes, Kept, false), X::axes)>(x.value));
}

/// The product of two operands, summed over those of their shared axes that are not in `Kept`.
template <Dims Kept, class A, class B>
constexpr auto product(const A& a, const B& b) {
    constexpr Dims batch = among(among(A::axes, B::axes), Kept);
    constexpr Dims inner = among(among(A::axes, B::axes), Kept, false);
    constexpr Dims rows = among(A::axes, B::axes, false);
    constexpr Dims columns = among(B::axes, A::axes, false);
    constexpr Dims lead = batch.rank == 0 ? Dims{} : Dims{A::lengths(batch).size()};
    constexpr std::size_t m = A::lengths(rows).size();
    constexpr std::size_t k = A::lengths(inner).size();
    constexpr std::size_t n = B::lengths(columns).size();
    constexpr Dims axes = batch + rows + columns;
    constexpr Dims shape = A::lengths(batch + rows) + B::lengths(columns);

    const auto left = a.template arranged<batch + rows + inner, lead + Dims{m, k}>();
    if constexpr (inner.rank > 0 && B::axes == batch + columns + inner) {
        return named<axes>(
            detail::reshaped<shape>(matmul_transposed(left, detail::reshaped<lead + Dims{n, k}>(b.value))));
    } else {
        const auto right = b.template arranged<batch + inner + columns, lead + Dims{k, n}>();
        if constexpr (inner.rank > 0) {
            return named<axes>(detail::reshaped<shape>(matmul(left, right)));
        } else {
            constexpr Dims both = lead + Dims{m, n};
            return named<axes>(detail::reshaped<shape>(detail::stretched<both>(left) * detail::stretched<both>(right)));
        }
    }
}

/// The entries of `axes` that are in any of the lists.
constexpr Dims needed(const Dims& axes, std::initializer_list<Dims> lists) {
    Dims dropped = axes;
    for (const Dims& list : lists) dropped = among(dropped, list, false);
    return among(axes, dropped, false);
}

/// Multiplies the operands from the left, and reduces each axis as soon as nothing needs it.
template <Reducer How, Dims Result, class A>
constexpr auto contract(const A& a) {
    return keeping<How, Result>(a);
}
template <Reducer How, Dims Result, class A, class B, class... Rest>
constexpr auto contract(const A& a, const B& b, const Rest&... rest) {
    return contract<How, Result>(product<needed(A::axes, {Result, Rest::axes...})>(
                                     keeping<How, needed(A::axes, {Result, B::axes, Rest::axes...})>(a),
                                     keeping<How, needed(B::axes, {Result, A::axes, Rest::axes...})>(b)),
                                 rest...);
}

}  // namespace pattern

namespace rule {

template <Text Pattern, Reducer How = Reducer::sum>
struct Einsum {
    static constexpr Text text = Pattern;
    template <AnyShape... Ss>
    static constexpr pattern::Fitted<sizeof...(Ss)> fitted{text.view(), {Ss::dims...}};

    template <Operand... Args>
    static constexpr Inferred check() {
        return detail::if_same_elements<Args...>(fitted<typename Args::shape...>.result);
    }

    template <Operand... Args>
    static constexpr auto call(const Args&... args) {
        return lower<fitted<typename Args::shape...>>(std::index_sequence_for<Args...>{}, args...);
    }

private:
    template <const auto& Fit, std::size_t... I>
    static constexpr auto lower(std::index_sequence<I...> /*operands*/, const auto&... args) {
        using pattern::proper;
        constexpr Dims result = proper(Fit.output, Fit.output.axes);
        return pattern::contract<How, result>(
                   pattern::named<proper(Fit.inputs[I], Fit.inputs[I].axes)>(
                       detail::reshaped<proper(Fit.inputs[I], Fit.inputs[I].lengths)>(args))...)
            .template arranged<result, Fit.result.dims>();
    }
};

/// A pattern of one operand, which names each axis once. With `Keeps`, the result has them all.
template <Text Pattern, Reducer How, bool Keeps>
struct Regroup : Einsum<Pattern, How> {
    template <Operand X>
    static constexpr Inferred check() {
        const auto& fit = Einsum<Pattern, How>::template fitted<typename X::shape>;
        const pattern::Term& input = fit.inputs[0];
        if (!fit.result.ok) return fit.result;
        if (const Dims pair = pattern::repeated(input.axes); pair.rank > 0)
            return {named_twice, {}, fit.name(input.axes[pair[0]])};
        const Dims dropped = pattern::among(pattern::proper(input, input.axes), fit.output.axes, false);
        if (Keeps && dropped.rank > 0) return {not_in_result, {}, fit.name(dropped[0])};
        const std::size_t count = pattern::pick(input.lengths, pattern::places(dropped, input.axes)).size();
        return detail::if_reducible<typename X::value_type>(How, count, fit.result.dims);
    }
};

}  // namespace rule

/// `einsum<"row inner, inner col -> row col">(a, b)`, or `"ij,jk->ik"`: the product of the operands, summed over the
/// axes that the result lacks. An axis of length 1 broadcasts.
template <Text Pattern>
inline constexpr Operation<rule::Einsum<Pattern>> einsum;

/// `rearrange<"b (h p=2) w -> h (b p w)">(x)`: splits, reorders and merges axes, and keeps every element.
template <Text Pattern>
inline constexpr Operation<rule::Regroup<Pattern, Reducer::sum, true>> rearrange;

/// `reduce<"c (h 2) (w 2) -> c h w", Reducer::max>(x)`: the same, and reduces the axes that the result lacks.
template <Text Pattern, Reducer How = Reducer::sum>
inline constexpr Operation<rule::Regroup<Pattern, How, false>> reduce;

}  // namespace tenon
