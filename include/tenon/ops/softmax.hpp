// Typed softmax along one axis.
#pragma once

#include "tenon/ops/functions/exp.hpp"
#include "tenon/ops/functions/log.hpp"
#include "tenon/ops/primitives/rows.hpp"
#include "tenon/ops/reduce.hpp"

namespace tenon {
namespace rule {

/// The rule of an operation along the one axis that is named, or else the last.
template <std::size_t... Axes>
struct AlongAxis {
    static constexpr std::size_t axis(std::size_t rank) { return Dims{Axes..., rank - 1}[0]; }

    static constexpr Inferred shape(const Dims& x) {
        if (sizeof...(Axes) > 1) return {axis_count_differs, {sizeof...(Axes), 1}};
        if (x.rank == 0) return {rank_too_low, {0, 1}};
        if (axis(x.rank) >= x.rank) return {axis_out_of_range, {axis(x.rank), x.rank}};
        if (x[axis(x.rank)] == 0) return {nothing_to_reduce, {}};
        return x;
    }
    template <Operand X>
    static constexpr Inferred check() {
        return Real<typename X::value_type> ? shape(X::shape::dims) : Inferred{elements_are_not_real, {}};
    }
};

template <std::size_t... Axes>
struct Softmax : AlongAxis<Axes...> {
    template <Operand X>
    static constexpr auto call(const X& x) {
        constexpr Dims swap = detail::swapping(X::rank, Softmax::axis(X::rank), X::rank - 1);
        return detail::permuted<swap>(invoke_primitive<prim::Softmax{}>(detail::permuted<swap>(x)));
    }
};

template <std::size_t... Axes>
struct LogSoftmax : AlongAxis<Axes...> {
    template <Operand X>
    static constexpr auto call(const X& x) {
        constexpr std::size_t along = LogSoftmax::axis(X::rank);
        constexpr Dims kept = X::shape::dims.with(along, 1);
        const auto shifted = x - broadcast_like(detail::reshaped<kept>(detach(amax<along>(x))), x);
        // One term is exp(0), so the sum is at least 1. `max` shows that to interval bounds, and never wins.
        const auto total = max(sum<along>(exp(shifted)), 0.5);
        return shifted - broadcast_like(detail::reshaped<kept>(log(total)), x);
    }
};

}  // namespace rule

/// `softmax<Axis>(x)`, or `softmax(x)` along the last axis, and its logarithm. Large inputs do not overflow.
TENON_ON_AXES(softmax, rule::Softmax)
TENON_ON_AXES(log_softmax, rule::LogSoftmax)

}  // namespace tenon
