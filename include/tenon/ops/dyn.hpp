// Operations on untyped graph values, with shapes checked at run time by the primitives' own rules.
#pragma once

#include <initializer_list>

#include "tenon/graph/value.hpp"

namespace tenon::dyn {

/// The type of `op`'s result. Fails, naming the operation and the operands, if they break its rule.
Type infer(const Op& op, std::span<const Type> operands);

/// The operation and its attributes, such as "sum(axes 0 to 1)".
std::string describe(const Op& op);

/// The shortest text that reads back as `number`.
std::string shortest(double number);

/// Records one primitive.
Value apply(const Op& op, std::span<const Value> operands);
Value apply(const Op& op, std::initializer_list<Value> operands);

/// An operand of an elementwise operation: a node, or a number that takes the others' element type.
struct Term {
    Term(Value node) : value{std::move(node)} {}
    Term(double literal) : number{literal} {}

    Value value;
    double number = 0;
};

/// Records an elementwise primitive, after broadcasting numbers and rank-0 operands.
Value map(const Op& op, std::initializer_list<Term> terms);

/// A constant of the given type with one value throughout.
Value full(const Builder& builder, const Type& type, double number);
Value full_like(const Value& x, double number);
/// The constant n, n - 1, ..., 1.
Value countdown(const Builder& builder, const Type& type);

// Where one of these would change nothing, it records nothing.
Value reshape(const Value& x, const Dims& to);
/// Axis i of the result is axis `axes[i]` of `x`.
Value permute(const Value& x, const Dims& axes);
/// Swaps the last two axes.
Value transpose(const Value& x);
/// Adds leading axes and stretches those of length 1.
Value broadcast_to(const Value& x, const Dims& to);
/// Repeats `x` along new axes [first, last) of the shape `to`. It is the transpose of `sum` over those axes.
Value spread(const Value& x, std::size_t first, std::size_t last, const Dims& to);
/// The transpose of `broadcast_to`.
Value sum_to(const Value& x, const Dims& to);
/// `count` entries of one axis, from `start`, `step` apart.
Value slice(const Value& x, std::size_t axis, std::size_t start, std::size_t count, std::size_t step = 1);
/// The transpose of `slice`: zeros of the given length along `axis`, with `x` at those entries.
Value embed(const Value& x, std::size_t axis, std::size_t start, std::size_t length, std::size_t step = 1);
/// Joins one or more values along an axis.
Value concat(std::span<const Value> parts, std::size_t axis);

/// Reductions that remove axes [first, last), or all axes.
Value sum(const Value& x, std::size_t first, std::size_t last);
Value sum(const Value& x);
Value amax(const Value& x, std::size_t first, std::size_t last);
Value amax(const Value& x);

/// See `prim::Cast` and `prim::Argmax`. A comparison's mask that is cast to `bool` and back is the mask itself.
Value cast(const Value& x, DType to);
Value argmax(const Value& x, std::size_t axis);

/// `a` times `b`, and `a` times the transpose of `b`. See `prim::Matmul` for the shapes.
Value matmul(const Value& a, const Value& b);
Value matmul_transposed(const Value& a, const Value& b);

/// See `prim::Gather` and `prim::Scatter`.
Value gather(const Value& table, const Value& indices, std::size_t shared_axes = 0);
Value scatter(const Value& rows, const Value& indices, std::size_t length, std::size_t shared_axes = 0);

}  // namespace tenon::dyn
