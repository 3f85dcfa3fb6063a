// A primitive's reference kernel, with its element type erased.
#pragma once

#include <array>

#include "tenon/ops/elementwise.hpp"

namespace tenon::prim {

/// A node's operands and result, as row-major memory.
struct Operands {
    static constexpr std::size_t most = 3;

    void* out;
    const Dims* out_dims;
    std::array<const void*, most> in;
    std::array<const Dims*, most> in_dims;
};

using Kernel = void (*)(const Op&, const Policy&, const Operands&);

/// Whether `P` has a kernel for operands of type `T`.
template <class P, class T>
constexpr bool has_kernel() {
    if constexpr (requires { P::template computes<T>; }) {
        return P::template computes<T>;
    } else if constexpr (Pointwise<P>) {
        return []<std::size_t... I>(std::index_sequence<I...>) {
            return requires(const P& primitive, const T* x) {
                { primitive.value(x[I]...) } -> std::same_as<T>;
            };
        }(std::make_index_sequence<P::arity>{});
    } else {
        return true;
    }
}

/// `Out` is the result's element type, where that is not the operands'.
template <class P, class T, class Out = T>
void run_reference(const Op& op, const Policy& policy, const Operands& at) {
    Out* out = static_cast<Out*>(at.out);
    const P primitive = op.as<P>();
    [&]<std::size_t... I>(std::index_sequence<I...>) {
        if constexpr (Pointwise<P>) {
            for (std::size_t i = 0, size = at.out_dims->size(); i < size; ++i)
                out[i] = primitive.value(static_cast<const T*>(at.in[I])[i]...);
        } else {
            const auto operand = [&]<std::size_t J>(std::index_sequence<J>) {
                using In = const std::conditional_t<P::indexed && J + 1 == P::arity, int, T>;
                return Span<In>{static_cast<In*>(at.in[J]), *at.in_dims[J]};
            };
            primitive.run(policy, Span<Out>{out, *at.out_dims}, operand(std::index_sequence<I>{})...);
        }
    }(std::make_index_sequence<P::arity>{});
}

/// Null if `P` has none for `T`.
template <class P, class T, class Out = T>
constexpr Kernel kernel_of() {
    if constexpr (has_kernel<P, T>()) {
        return run_reference<P, T, Out>;
    } else {
        return nullptr;
    }
}

}  // namespace tenon::prim
