// Pooling over the last one or two axes.
#pragma once

#include "tenon/nn/layer.hpp"
#include "tenon/nn/planes.hpp"
#include "tenon/ops/reduce.hpp"

namespace tenon::nn {
namespace detail {

template <std::size_t Axes, bool Largest, Extent Size, PoolOptions Options>
class Pooling {
    using Plane = Planes<Axes>;
    static_assert(Plane::takes({Options.stride, Options.padding, Options.dilation}),
                  "along one axis, each setting is one number");

    static constexpr PoolOptions options{.stride = Plane::setting(Options.stride.rows == 0 ? Size : Options.stride, 1),
                                         .padding = Plane::setting(Options.padding, 0),
                                         .dilation = Plane::setting(Options.dilation, 1)};
    using Rule = rule::Pool2d<Plane::setting(Size, 1), options, Largest>;

public:
    static std::string name() { return (Largest ? "MaxPool" : "AvgPool") + Plane::text({}, Size); }

    static constexpr Inferred output(const Dims& x) {
        if (x.rank < Axes) return {rank_too_low, {x.rank, Axes}};
        const Inferred y = Rule::shape(Plane::raise(x));
        return y.ok ? Plane::lower(y.dims) : y;
    }

    static auto forward(const Operand auto& x) { return Plane::lowered(Operation<Rule>{}(Plane::raised(x))); }
};

template <std::size_t Axes, bool Largest>
struct GlobalPooling {
    static std::string name() { return (Largest ? "GlobalMaxPool" : "GlobalAvgPool") + std::to_string(Axes) + "d"; }

    static constexpr Inferred output(const Dims& x) {
        if (x.rank < Axes) return {rank_too_low, {x.rank, Axes}};
        if (x.size(x.rank - Axes) == 0) return {nothing_to_reduce, {}};
        return x.sub(0, x.rank - Axes);
    }

    template <Operand X>
    static auto forward(const X& x) {
        return tenon::detail::reduced<(Largest ? Reducer::max : Reducer::mean),
                                      Dims::iota(X::rank).sub(X::rank - Axes)>(x);
    }
};

}  // namespace detail

/// See `max_pool2d`. The stride is the size, unless it is given.
template <std::size_t Size, PoolOptions Options = PoolOptions{}>
struct MaxPool1d : detail::Pooling<1, true, Size, Options> {};
template <Extent Size, PoolOptions Options = PoolOptions{}>
struct MaxPool2d : detail::Pooling<2, true, Size, Options> {};

/// See `avg_pool2d`.
template <std::size_t Size, PoolOptions Options = PoolOptions{}>
struct AvgPool1d : detail::Pooling<1, false, Size, Options> {};
template <Extent Size, PoolOptions Options = PoolOptions{}>
struct AvgPool2d : detail::Pooling<2, false, Size, Options> {};

/// One number for each channel: the pooled axes are removed.
struct GlobalMaxPool1d : detail::GlobalPooling<1, true> {};
struct GlobalMaxPool2d : detail::GlobalPooling<2, true> {};
struct GlobalAvgPool1d : detail::GlobalPooling<1, false> {};
struct GlobalAvgPool2d : detail::GlobalPooling<2, false> {};

}  // namespace tenon::nn
