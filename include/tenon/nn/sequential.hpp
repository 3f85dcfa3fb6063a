// Layers applied one after another.
#pragma once

#include "tenon/nn/layer.hpp"

namespace tenon {

inline constexpr Cause tokens_come_first{"the layer takes tokens, which only the first layer is given"};

namespace nn {
namespace detail {

template <class... Layers>
inline constexpr bool first_takes_tokens = false;
template <class First, class... Rest>
inline constexpr bool first_takes_tokens<First, Rest...> = TakesTokens<First>;

/// The check of a sequence, after `Index` layers that fit and gave the shape `In`.
template <class In, std::size_t Index>
struct Flowing {
    static constexpr Inferred result = In::dims;
};

/// The check of a sequence whose layer `L`, at `Index`, does not take the shape `In`.
template <class L, class In, std::size_t Index>
struct Stuck {
    static constexpr Inferred result = [] {
        Inferred fault = output_of<L, In>.ok ? Inferred{tokens_come_first, {}} : output_of<L, In>;
        fault.layers = Dims{Index} + fault.layers;
        return fault;
    }();
};

template <class In, std::size_t Index, class L>
constexpr auto operator>>(Flowing<In, Index> /*so_far*/, std::type_identity<L> /*layer*/) {
    if constexpr (Accepts<L, In> && (Index == 0 || !TakesTokens<L>)) {
        return Flowing<Output<L, In>, Index + 1>{};
    } else {
        return Stuck<L, In, Index>{};
    }
}

template <class L, class In, std::size_t Index, class Next>
constexpr Stuck<L, In, Index> operator>>(Stuck<L, In, Index> stuck, std::type_identity<Next> /*layer*/) {
    return stuck;
}

struct Call {
    auto operator()(const auto& x, const auto& layer) const { return layer(x); }
};

}  // namespace detail

/// Each layer has state of its own, even if one value is given twice.
template <Layer... Layers>
struct Sequential {
    static constexpr bool takes_tokens = detail::first_takes_tokens<Layers...>;

    hana::basic_tuple<Child<Layers>...> children;

    constexpr Sequential() = default;
    constexpr explicit Sequential(const Layers&... layers)
        requires(sizeof...(Layers) > 0)
        : children{Child<Layers>{{}, layers}...} {}

    static std::string name() { return "Sequential"; }
    constexpr auto parts() const { return children; }

    /// A flat pass that reports the first layer that does not fit, by its index.
    template <AnyShape In>
    static constexpr Inferred output() {
        return decltype((detail::Flowing<In, 0>{} >> ... >> std::type_identity<Layers>{}))::result;
    }

    static auto forward(const Operand auto& x, const auto&... layers) {
        return hana::fold_left(hana::make_basic_tuple(layers...), x, detail::Call{});
    }
};

}  // namespace nn
}  // namespace tenon
