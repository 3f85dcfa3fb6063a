// Layers that send one input along several paths.
#pragma once

#include "tenon/nn/activations.hpp"
#include "tenon/ops/join.hpp"

namespace tenon::nn {

/// The ways to merge the results of `Branches`.
namespace merge {

struct Add {
    static constexpr Inferred shape(const Dims& a, const Dims& b) { return same_shape(a, b); }
    static auto apply(const Operand auto& a, const Operand auto& b) { return a + b; }
};

struct Multiply : Add {
    static auto apply(const Operand auto& a, const Operand auto& b) { return a * b; }
};

template <std::size_t Axis = 0>
struct Concat {
    static constexpr Inferred shape(const Dims& a, const Dims& b) { return prim::Concat{{}, Axis}.shape(a, b); }
    static auto apply(const Operand auto& a, const Operand auto& b) { return concat<Axis>(a, b); }
};

}  // namespace merge

template <class M>
concept Merge = requires(const Dims& dims) { Inferred{M::shape(dims, dims)}; };

/// `Branches{merge::Concat{}, first, second, ...}` gives each layer the input, and merges their results from the left.
/// The layers go by their positions, from 0.
template <Merge How, Layer First, Layer... Rest>
struct Branches {
    static constexpr bool takes_tokens = (TakesTokens<First> && ... && TakesTokens<Rest>);

    hana::basic_tuple<Child<First>, Child<Rest>...> children;

    constexpr Branches() = default;
    constexpr Branches(How /*how*/, const First& first, const Rest&... rest)
        : children{Child<First>{{}, first}, Child<Rest>{{}, rest}...} {}

    static std::string name() { return "Branches"; }
    constexpr auto parts() const { return children; }

    /// The fault of the first branch that does not fit the input or the branches before it.
    template <AnyShape In>
    static constexpr Inferred output() {
        Inferred merged = Dims{};
        std::size_t index = 0;
        for (const Inferred& branch : {output_of<First, In>, output_of<Rest, In>...}) {
            merged = index == 0 || !branch.ok ? branch : How::shape(merged.dims, branch.dims);
            if (!merged.ok) break;
            ++index;
        }
        if (!merged.ok) merged.layers = Dims{index} + merged.layers;
        return merged;
    }

    static auto forward(const Operand auto& x, const auto& first, const auto&... rest) {
        return hana::fold_left(hana::make_basic_tuple(rest...), first(x),
                               [&](const auto& merged, const auto& branch) { return How::apply(merged, branch(x)); });
    }
};

/// `body(x) + x`, or `body(x) + shortcut(x)`. Its parts are named "body" and "shortcut".
template <Layer Body, Layer Shortcut = Identity>
struct Residual : Branches<merge::Add, Body, Shortcut> {
    constexpr explicit Residual(const Body& body = {}, const Shortcut& shortcut = {})
        : Branches<merge::Add, Body, Shortcut>{{}, body, shortcut} {
        hana::at_c<0>(this->children).name = "body";
        hana::at_c<1>(this->children).name = "shortcut";
    }

    static std::string name() { return "Residual"; }
};

}  // namespace tenon::nn
