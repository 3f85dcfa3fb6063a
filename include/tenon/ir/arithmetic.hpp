// The reference kernels of one element type, with that type erased.
#pragma once

#include "tenon/ops/primitives.hpp"
#include "tenon/scalar/software.hpp"

namespace tenon::ir {

using prim::Operands;

/// All that a graph walk needs to know of an element type.
struct Arithmetic {
    using Kernel = prim::Kernel;

    DType dtype;
    std::size_t element_bytes;
    std::shared_ptr<void> (*allocate)(std::size_t count);
    /// Null if the type lacks the operation.
    Kernel (*kernel)(const Op& op);
    /// Any array in this type. A user's own type converts from the built-in ones only.
    Array (*convert)(const Array& from);
    /// Of a user's own type that converts to the built-in ones: an array of it in one of those. Otherwise null.
    Array (*to_builtin)(const Array& from, DType to);
};

/// That of `float`, `double`, `bool` or an integer type, or null.
const Arithmetic* builtin_arithmetic(DType dtype);

namespace detail {

void run_cast(const Op& op, const Policy& policy, const Operands& at);

/// The rectifier of a type that has a `max` of its own. On intervals that is tighter than a choice between branches.
struct ReluByMax : prim::Relu {
    template <class T>
    static T value(const T& x) {
        return T::max(x, T(0));
    }
};

template <class T>
Arithmetic::Kernel reference_kernel(const Op& op) {
    return prim::All::visit<Arithmetic::Kernel>(op, [&]<class P>(const P& primitive) -> Arithmetic::Kernel {
        if constexpr (std::same_as<P, prim::Cast>) {
            return run_cast;
        } else if constexpr (std::same_as<P, prim::Argmax>) {
            if (primitive.from == dtype_of<T>) return prim::kernel_of<P, T, int>();
            const Arithmetic* operand = builtin_arithmetic(primitive.from);
            return operand != nullptr ? operand->kernel(op) : nullptr;
        } else if constexpr (prim::UserDefined<P>) {
            return primitive.definition->kernel(dtype_of<T>);
        } else {
            constexpr bool by_max = std::same_as<P, prim::Relu> && num::HasExtrema<T>;
            return prim::kernel_of<std::conditional_t<by_max, ReluByMax, P>, T>();
        }
    });
}

/// `from` in the type `to`. One of the two types is `T`, and the other must be built in.
template <class T, bool Into>
Array convert_by_casting(const Array& from, DType to) {
    Array result;
    const auto copy = [&]<class Builtin>(Builtin /*zero*/) {
        using From = std::conditional_t<Into, Builtin, T>;
        using To = std::conditional_t<Into, T, Builtin>;
        result = Array::build<To>(from.dims(), [&](To* out) {
            for (const From& x : std::span{from.data<From>(), from.size()}) *out++ = static_cast<To>(x);
        });
    };
    if (!visit_builtin(Into ? from.dtype() : to, copy))
        fail("cannot convert " + to_string(from.dtype()) + " to " + to_string(to));
    return result;
}

template <class T>
Array convert(const Array& from) {
    if (from.dtype() == dtype_of<T>) return from;
    if constexpr (soft::Known<T>) {
        return Array::build<T>(from.dims(), [&](T* out) {
            soft::convert(from.dtype(), from.block().get(), dtype_of<T>, out, from.size());
        });
    } else {
        return convert_by_casting<T, true>(from, dtype_of<T>);
    }
}

template <class T>
constexpr auto to_builtin() -> Array (*)(const Array&, DType) {
    if constexpr (!soft::Known<T> && std::constructible_from<int, T> && std::constructible_from<double, T>) {
        return convert_by_casting<T, false>;
    } else {
        return nullptr;
    }
}

}  // namespace detail

// No constraint in the signature: g++ and clang mangle those differently, and either may have built the library.
template <class T>
const Arithmetic& arithmetic() {
    static_assert(Element<T>);
    static constexpr Arithmetic table{
        dtype_of<T>,
        sizeof(T),
        [](std::size_t count) -> std::shared_ptr<void> { return tenon::detail::allocate<T>(count); },
        detail::reference_kernel<T>,
        detail::convert<T>,
        detail::to_builtin<T>()};
    return table;
}

extern template const Arithmetic& arithmetic<float>();
extern template const Arithmetic& arithmetic<double>();
extern template const Arithmetic& arithmetic<int>();

}  // namespace tenon::ir
