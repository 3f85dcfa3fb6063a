// The reference kernels of one element type, with that type erased.
#pragma once

#include "tenon/ops/primitives.hpp"

namespace tenon::ir {

/// A node's operands and result, as row-major memory.
struct Operands {
    static constexpr std::size_t most = 3;

    void* out;
    const Dims* out_dims;
    std::array<const void*, most> in;
    std::array<const Dims*, most> in_dims;
};

/// All that a graph walk needs to know of an element type.
struct Arithmetic {
    using Kernel = void (*)(const Op&, const Policy&, const Operands&);

    DType dtype;
    std::size_t element_bytes;
    std::shared_ptr<void> (*allocate)(std::size_t count);
    /// Null if the type lacks the operation.
    Kernel (*kernel)(const Op& op);
    /// An array of this type or a built-in one, in this type.
    Array (*convert)(const Array& from);
};

namespace detail {

template <class P, class T>
constexpr bool computes() {
    if constexpr (prim::Pointwise<P>) {
        return []<std::size_t... I>(std::index_sequence<I...>) {
            return requires(const T* x) { P::value(x[I]...); };
        }(std::make_index_sequence<P::arity>{});
    } else if constexpr (requires { P::template computes<T>; }) {
        return P::template computes<T>;
    } else {
        return true;
    }
}

template <class P, class T>
void run_reference(const Op& op, const Policy& policy, const Operands& at) {
    T* out = static_cast<T*>(at.out);
    [&]<std::size_t... I>(std::index_sequence<I...>) {
        if constexpr (prim::Pointwise<P>) {
            for (std::size_t i = 0, size = at.out_dims->size(); i < size; ++i)
                out[i] = P::value(static_cast<const T*>(at.in[I])[i]...);
        } else {
            const auto operand = [&]<std::size_t J>(std::index_sequence<J>) {
                using In = const std::conditional_t<P::indexed && J + 1 == P::arity, int, T>;
                return prim::Span<In>{static_cast<In*>(at.in[J]), *at.in_dims[J]};
            };
            op.as<P>().run(policy, prim::Span<T>{out, *at.out_dims}, operand(std::index_sequence<I>{})...);
        }
    }(std::make_index_sequence<P::arity>{});
}

template <class T>
Arithmetic::Kernel reference_kernel(const Op& op) {
    return prim::All::visit<Arithmetic::Kernel>(op, []<class P>(const P&) -> Arithmetic::Kernel {
        if constexpr (computes<P, T>()) {
            return run_reference<P, T>;
        } else {
            return nullptr;
        }
    });
}

template <class T>
Array convert(const Array& from) {
    if (from.dtype() == dtype_of<T>) return from;
    return Array::build<T>(from.dims(), [&](T* out) {
        const auto copy = [&]<class From>(From) {
            std::transform(from.data<From>(), from.data<From>() + from.size(), out,
                           [](From x) { return static_cast<T>(x); });
        };
        if (!visit_builtin(from.dtype(), copy))
            fail("cannot convert " + to_string(from.dtype()) + " to " + to_string(dtype_of<T>));
    });
}

}  // namespace detail

// No constraint in the signature: g++ and clang mangle those differently, and either may have built the library.
template <class T>
const Arithmetic& arithmetic() {
    static_assert(Element<T>);
    static constexpr Arithmetic table{
        dtype_of<T>, sizeof(T),
        [](std::size_t count) -> std::shared_ptr<void> { return tenon::detail::allocate<T>(count); },
        detail::reference_kernel<T>, detail::convert<T>};
    return table;
}

extern template const Arithmetic& arithmetic<float>();
extern template const Arithmetic& arithmetic<double>();
extern template const Arithmetic& arithmetic<int>();

/// That of `float`, `double` or `int`, or null.
const Arithmetic* builtin_arithmetic(DType dtype);

}  // namespace tenon::ir
