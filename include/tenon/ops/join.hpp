// Typed operations that put tensors together.
#pragma once

#include "tenon/ops/arrange.hpp"
#include "tenon/ops/primitives/assembly.hpp"

namespace tenon {
namespace rule {

template <std::size_t... Axes>
struct Concat {
    static constexpr prim::Concat primitive{{}, (Axes + ... + 0)};

    template <Operand First, Operand... Rest>
    static constexpr Inferred check() {
        if (sizeof...(Axes) > 1) return {axis_count_differs, {sizeof...(Axes), 1}};
        if (primitive.axis >= First::rank) return {axis_out_of_range, {primitive.axis, First::rank}};
        Inferred result = First::shape::dims;
        ((result = result.ok ? primitive.shape(result.dims, Rest::shape::dims) : result), ...);
        return detail::if_same_elements<First, Rest...>(result);
    }

    template <Operand X>
    static constexpr Owned<X> call(const X& x) {
        return x;
    }
    static constexpr auto call(const auto& first, const auto& second, const auto&... rest) {
        return call(invoke_primitive<primitive>(first, second), rest...);
    }
};

template <std::size_t Axis, std::size_t Before, std::size_t After>
struct Pad : Direct<Pad<Axis, Before, After>> {
    static constexpr prim::Embed primitive(const Dims& x) {
        return {{}, Axis, Before, Before + (Axis < x.rank ? x[Axis] : 0) + After};
    }
};

}  // namespace rule

/// `concat<Axis>(a, b, ...)` joins operands along an axis, and `concat(a, b, ...)` along the leading one.
TENON_ON_AXES(concat, rule::Concat)

/// Adds zeros at both ends of one axis.
template <std::size_t Axis, std::size_t Before, std::size_t After>
inline constexpr Operation<rule::Pad<Axis, Before, After>> pad;

/// `entry(0)`, `entry(1)`, ... along a new leading axis. They are called in that order.
template <std::size_t Count, std::invocable<std::size_t> Generator,
          Operand Entry = std::remove_cvref_t<std::invoke_result_t<Generator, std::size_t>>>
    requires(Count > 0)
constexpr auto stack_leading(Generator entry) {
    using T = typename Entry::value_type;
    using Stacked = typename Entry::shape::template Prepend<Count>;
    if constexpr (AnyVar<Entry>) {
        std::vector<Value> entries;
        for (std::size_t i = 0; i < Count; ++i)
            entries.push_back(dyn::reshape(entry(i).value(), Dims{1} + Entry::shape::dims));
        return VarOf<T, Stacked>{dyn::concat(entries, 0)};
    } else {
        return TensorOf<T, Stacked>::build([&](T* out) {
            for (std::size_t i = 0; i < Count; ++i) out = std::copy_n(entry(i).begin(), Entry::size(), out);
        });
    }
}

}  // namespace tenon
