// The matrix product.
#pragma once

#include "tenon/ops/primitive.hpp"
#include "tenon/scalar/arithmetic.hpp"

namespace tenon {

inline constexpr Cause inner_dimensions_differ{"the inner dimensions differ: {} and {}"};

namespace prim {

/// One step of a sum of products.
template <class T>
constexpr T add_product(const Policy& policy, const T& partial, const T& left, const T& right) {
    return policy.fused ? num::fma(left, right, partial) : static_cast<T>(partial + num::mul(left, right));
}

/// Element (i, j) of a sum of products under `policy`, where `left(k)` and `right(k)` give the factors of term k.
template <class T, std::invocable<std::size_t> Left, std::invocable<std::size_t> Right>
constexpr T sum_of_products(const Policy& policy, std::size_t count, Left left, Right right) {
    const auto add = [](const T& a, const T& b) { return static_cast<T>(a + b); };
    const auto step = [&](const T& partial, std::size_t k) {
        return add_product<T>(policy, partial, left(k), right(k));
    };
    return policy.across.fold(count, T(0), step, add);
}

/// [..., k] times one matrix [k, n] gives [..., n]. [batch..., m, k] times [batch..., k, n] gives [batch..., m, n].
struct Matmul : Base<2> {
    static constexpr std::string_view name = "matmul";
    /// It is linear in each operand alone, with products as its terms.
    static constexpr bool bilinear = true;
    /// Whether the right operand is stored as [..., n, k], as the weights of a linear layer are.
    bool transposed = false;

    std::string attributes() const { return transposed ? "transposed" : ""; }
    constexpr Inferred shape(const Dims& a, const Dims& b) const {
        if (a.rank < 1) return {rank_too_low, {a.rank, 1}};
        if (b.rank < 2) return {rank_too_low, {b.rank, 2}};
        if (b.rank > 2) {
            if (a.rank != b.rank) return {ranks_differ, {a.rank, b.rank}};
            if (const Inferred batch = same_shape(a.sub(0, a.rank - 2), b.sub(0, b.rank - 2)); !batch.ok) return batch;
        }
        const std::size_t inner = b[b.rank - (transposed ? 1 : 2)];
        if (a.back() != inner) return {inner_dimensions_differ, {a.back(), inner}};
        return a.with(a.rank - 1, b[b.rank - (transposed ? 2 : 1)]);
    }

    template <class T>
    constexpr void run(const Policy& policy, Span<T> out, Span<const T> a, Span<const T> b) const {
        const std::size_t k = a.dims.back();
        const std::size_t n = out.dims.back();
        const std::size_t rows = a.dims.size(0, a.dims.rank - 1);
        const std::size_t rows_per_matrix = a.dims.size(b.dims.rank - 2, a.dims.rank - 1);
        const std::size_t stride = transposed ? 1 : n;
        for (std::size_t i = 0; i < rows; ++i) {
            const T* row = a.data + i * k;
            for (std::size_t j = 0; j < n; ++j) {
                const T* column = b.data + i / rows_per_matrix * k * n + (transposed ? j * k : j);
                out[i * n + j] = sum_of_products<T>(
                    policy, k, [&](std::size_t t) -> const T& { return row[t]; },
                    [&](std::size_t t) -> const T& { return column[t * stride]; });
            }
        }
    }

    Value push(const auto& at, std::size_t i, const Value& tangent) const {
        return dyn::apply(*this, {i == 0 ? tangent : at.in[0], i == 1 ? tangent : at.in[1]});
    }
    Value pull(const auto& at, std::size_t i, const Value& cotangent) const {
        if (i == 0) return dyn::apply(Matmul{{}, !transposed}, {cotangent, at.in[1]});
        const Value a = as_matrices(at.in[0], at.in[1].rank() - 2);
        const Value c = as_matrices(cotangent, at.in[1].rank() - 2);
        return transposed ? dyn::matmul(dyn::transpose(c), a) : dyn::matmul(dyn::transpose(a), c);
    }
    Value batch(const auto& operands) const {
        if (!operands.mapped[1] && operands.in[1].rank() == 2) return dyn::apply(*this, operands.in);
        const Value a = operands.stretched(0);
        const Value b = operands.stretched(1);
        const Value product = dyn::apply(*this, {as_matrices(a, b.rank() - 2), b});
        return dyn::reshape(product, a.dims().with(a.rank() - 1, product.dims().back()));
    }

    /// The number of terms in one element of the result, and their order.
    static constexpr std::size_t terms(const Dims& a, const Dims& /*b*/) { return a.back(); }
    static constexpr Order order(const Policy& policy, const Dims& /*a*/) { return policy.across; }

private:
    /// `x` with one axis of rows between its batch axes and its last.
    static Value as_matrices(const auto& x, std::size_t batch_axes) {
        const Dims& dims = x.dims();
        return dyn::reshape(x, dims.sub(0, batch_axes) + Dims{dims.size(batch_axes, dims.rank - 1), dims.back()});
    }
};

template <class P>
concept Bilinear = Primitive<P> && P::bilinear;

}  // namespace prim
}  // namespace tenon
