// Convolutions, and their transposes, along one or two axes. A sample is [channels, length] or [channels, rows,
// columns].
#pragma once

#include "tenon/nn/layer.hpp"
#include "tenon/nn/planes.hpp"

namespace tenon::nn {

struct ConvLayerOptions {
    Extent stride = 1;
    Extent padding = 0;
    Extent output_padding = 0;  ///< Of a transposed convolution: below the stride.
    Extent dilation = 1;
    std::size_t groups = 1;
    bool bias = true;
};

namespace detail {

template <std::size_t Axes, prim::Conv::Form Form, std::size_t In, std::size_t Out, Extent Kernel,
          ConvLayerOptions Options>
class Convolution {
    using Plane = Planes<Axes>;
    static constexpr bool transposed = Form == prim::Conv::transposed;

    static_assert(Options.groups > 0 && In % Options.groups == 0 && Out % Options.groups == 0,
                  "the groups must divide the input and the output channels");
    static_assert(Plane::takes({Kernel, Options.stride, Options.padding, Options.output_padding, Options.dilation}),
                  "along one axis, each setting is one number");
    static_assert(transposed || Options.output_padding.rows + Options.output_padding.columns == 0,
                  "only a transposed convolution has output padding");

    static constexpr ConvOptions options{.stride = Plane::setting(Options.stride, 1),
                                         .padding = Plane::setting(Options.padding, 0),
                                         .dilation = Plane::setting(Options.dilation, 1),
                                         .groups = Options.groups,
                                         .output_padding = Plane::setting(Options.output_padding, 0)};
    using Rule = rule::Conv2d<options, Form>;

    static constexpr Dims weights = Plane::lower({transposed ? In : Out, (transposed ? Out : In) / Options.groups,
                                                  Plane::setting(Kernel, 1).rows, Kernel.columns});

    template <std::size_t... Lengths>
    static constexpr Parameter<Lengths...> parameter(std::string_view name, Shape<Lengths...> /*shape*/) {
        return {name, init::Scheme::fan_in(weights.size(1))};
    }

public:
    static std::string name() { return (transposed ? "ConvTranspose" : "Conv") + Plane::text({In, Out}, Kernel); }

    static constexpr auto parts() {
        constexpr auto weight = parameter("weight", ShapeFrom<weights>{});
        if constexpr (Options.bias) {
            return nn::parts(weight, parameter("bias", Shape<Out>{}));
        } else {
            return nn::parts(weight);
        }
    }

    static constexpr Inferred output(const Dims& x) {
        if (x.rank <= Axes) return {rank_too_low, {x.rank, Axes + 1}};
        const Dims planes = Plane::raise(x);
        const Dims w = Plane::raise(weights);
        const Inferred y = Rule::primitive(planes, w).shape(planes, w);
        return y.ok ? Plane::lower(y.dims) : y;
    }

    static auto forward(const Operand auto& x, const Operand auto& weight) {
        return Plane::lowered(Operation<Rule>{}(Plane::raised(x), Plane::raised(weight)));
    }
    static auto forward(const Operand auto& x, const Operand auto& weight, const Operand auto& bias) {
        const auto y = forward(x, weight);
        return y + broadcast_like(tenon::detail::reshaped<Dims{Out} + Dims::filled(Axes, 1)>(bias), y);
    }
};

}  // namespace detail

/// The weight is [Out, In / groups, kernel...]. It and the bias start uniform within sqrt(1 / fan-in).
template <std::size_t In, std::size_t Out, std::size_t Kernel, ConvLayerOptions Options = ConvLayerOptions{}>
struct Conv1d : detail::Convolution<1, prim::Conv::forward, In, Out, Kernel, Options> {};
template <std::size_t In, std::size_t Out, Extent Kernel, ConvLayerOptions Options = ConvLayerOptions{}>
struct Conv2d : detail::Convolution<2, prim::Conv::forward, In, Out, Kernel, Options> {};

/// The weight is [In, Out / groups, kernel...].
template <std::size_t In, std::size_t Out, std::size_t Kernel, ConvLayerOptions Options = ConvLayerOptions{}>
struct ConvTranspose1d : detail::Convolution<1, prim::Conv::transposed, In, Out, Kernel, Options> {};
template <std::size_t In, std::size_t Out, Extent Kernel, ConvLayerOptions Options = ConvLayerOptions{}>
struct ConvTranspose2d : detail::Convolution<2, prim::Conv::transposed, In, Out, Kernel, Options> {};

}  // namespace tenon::nn
