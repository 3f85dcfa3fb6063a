// What a primitive provides, and the records that its rules receive.
//
// A primitive is one struct. Its data members are its attributes, and it has:
//   name, arity
//   shape(dims...)             the shape rule, used at compile time and at run time
//   run(policy, out, in...)    the reference kernel, for any element type; it allocates nothing
//   push(site, i, tangent)     the contribution of operand i's tangent to the result's
//   pull(site, i, cotangent)   the contribution of the result's cotangent to operand i's
//   batched(n)                 itself with a new leading axis on every operand; or batch(operands), to do better
//   computes<T>                optional: whether the kernel exists for an element type
// The families' base classes supply most of these. Rules take `auto`, so user code never instantiates them.
#pragma once

#include "tenon/ops/dyn.hpp"
#include "tenon/scalar/policy.hpp"
#include "tenon/shape/fault.hpp"

namespace tenon::prim {

/// Row-major elements that the caller owns.
template <class T>
struct Span {
    T* data;
    const Dims& dims;

    constexpr T& operator[](std::size_t i) const { return data[i]; }
};

/// A node as its derivative rule sees it.
struct Site {
    std::span<const Value> in;
    Value out;
};

/// A node's operands as its batching rule sees them. At least one has the new leading axis.
struct Batch {
    std::span<const Value> in;
    std::vector<bool> mapped;
    std::size_t size;

    /// Operand i with the leading axis, repeated along it if it had none.
    Value stretched(std::size_t i) const {
        return mapped[i] ? in[i] : dyn::broadcast_to(in[i], Dims{size} + in[i].dims());
    }
};

/// The defaults.
template <std::size_t Arity>
struct Base {
    static constexpr std::size_t arity = Arity;
    /// Whether the last operand holds `int` indices. All others have the result's element type.
    static constexpr bool indexed = false;
    /// Whether it is linear in its real operands taken together. It is then its own `push`.
    static constexpr bool linear = false;
    /// Whether each element of the result is an element of an operand, or zero.
    static constexpr bool moves = false;

    /// The attributes in words. Certificates hash this text.
    static std::string attributes() { return {}; }
};

template <class P>
concept Primitive = Operator<P> && std::derived_from<P, Base<P::arity>>;

}  // namespace tenon::prim
