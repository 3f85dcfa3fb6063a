// Typed convolution and pooling over the last two axes, with PyTorch's conventions.
#pragma once

#include "tenon/ops/dispatch.hpp"
#include "tenon/ops/primitives/conv.hpp"
#include "tenon/ops/primitives/reductions.hpp"

namespace tenon {

/// A setting for the rows and the columns. One number sets both.
struct Extent {
    std::size_t rows;
    std::size_t columns;

    constexpr Extent(std::size_t both) : rows{both}, columns{both} {}
    constexpr Extent(std::size_t down, std::size_t across) : rows{down}, columns{across} {}
};

struct ConvOptions {
    Extent stride = 1;
    Extent padding = 0;
    Extent dilation = 1;
    std::size_t groups = 1;
    Extent output_padding = 0;  ///< Of a transposed convolution: below the stride.
};

struct PoolOptions {
    Extent stride = 0;  ///< 0 takes the window's size.
    Extent padding = 0;
    Extent dilation = 1;
};

namespace rule {

constexpr Window window_of(Extent size, Extent stride, Extent padding, Extent dilation) {
    return {{size.rows, stride.rows, dilation.rows, padding.rows, padding.rows},
            {size.columns, stride.columns, dilation.columns, padding.columns, padding.columns}};
}

template <ConvOptions Options, prim::Conv::Form Form>
struct Conv2d : Direct<Conv2d<Options, Form>> {
    static constexpr prim::Conv primitive(const Dims& x, const Dims& w) {
        const Window window = window_of({w[2], w[3]}, Options.stride, Options.padding, Options.dilation);
        if (x.rank < 2) return {};
        const auto length = [](const Slide& slide, std::size_t given, std::size_t extra) {
            if (Form == prim::Conv::forward) return given;
            const std::size_t padded = (given - 1) * slide.stride + slide.span() + extra;
            return padded - std::min(padded, slide.before + slide.after);
        };
        return {{},
                Form,
                window,
                Options.groups,
                length(window.rows, x[x.rank - 2], Options.output_padding.rows),
                length(window.columns, x.back(), Options.output_padding.columns)};
    }
};

template <Extent Size, PoolOptions Options, bool Largest>
struct Pool2d {
    static constexpr prim::Windows windows{
        {{},
         window_of(Size, Options.stride.rows == 0 ? Size : Options.stride, Options.padding, Options.dilation),
         Largest ? prim::Outside::nearest : prim::Outside::zero}};

    static constexpr Inferred shape(const Dims& x) {
        const Inferred taps = windows.shape(x);
        return taps.ok ? x.sub(0, x.rank - 2) + taps.dims.sub(x.rank - 1) : taps;
    }
    template <Operand X>
    static constexpr Inferred check() {
        return shape(X::shape::dims);
    }

    template <Operand X>
    static constexpr auto call(const X& x) {
        const auto taps = invoke_primitive<windows>(x);
        if constexpr (Largest) {
            return invoke_primitive<prim::Amax{{{}, X::rank - 2, X::rank - 1}, prim::Amax::first_wins}>(taps);
        } else {
            return invoke_primitive<prim::Sum{{{}, X::rank - 2, X::rank - 1}}>(taps) / windows.window.taps();
        }
    }
};

}  // namespace rule

/// `conv2d<options>(x, w)`, for x [batch..., in, height, width] and w [out, in / groups, rows, columns].
template <ConvOptions Options = ConvOptions{}>
inline constexpr Operation<rule::Conv2d<Options, prim::Conv::forward>> conv2d;

/// Its transpose in x, for w [in, out / groups, rows, columns].
template <ConvOptions Options = ConvOptions{}>
inline constexpr Operation<rule::Conv2d<Options, prim::Conv::transposed>> conv_transpose2d;

/// The largest element of each window. Padding never wins, and the first of equal elements takes the derivative.
template <Extent Size, PoolOptions Options = PoolOptions{}>
inline constexpr Operation<rule::Pool2d<Size, Options, true>> max_pool2d;

/// The mean of each window, in which padding counts as zeros.
template <Extent Size, PoolOptions Options = PoolOptions{}>
inline constexpr Operation<rule::Pool2d<Size, Options, false>> avg_pool2d;

}  // namespace tenon
