// Products that would leave most of a register tile idle: one row, or one channel in each group.
#pragma once

#include "backend/cpu/simd/move.hpp"
#include "backend/cpu/simd/product.hpp"

namespace tenon::backend::cpu::HWY_NAMESPACE {

/// Stores or adds the first `lanes` of a vector.
template <class T>
void finish(T* to, Lanes<T> sum, std::size_t lanes, bool adds) {
    using V = Lanes<T>;
    if (lanes == V::count) {
        (adds ? V::load(to) + sum : sum).store(to);
    } else {
        (adds ? V::load(to, lanes) + sum : sum).store(to, lanes);
    }
}

/// The sums of the listed terms of one row. Leaving out a product of zero and a finite number changes a sum only if
/// that is -0, so a result of -0 is refused.
template <class T, std::size_t Vectors>
[[gnu::flatten]] bool sparse_tile(const Product& product, const Part& part, const T* factors, const std::size_t* rows,
                                  std::size_t count) {
    using V = Lanes<T>;
    V sums[Vectors];
    unrolled<Vectors>([&](std::size_t j) { sums[j] = V{T{}}; });
    const T* b = first_row<T>(product.b, part);
    for (std::size_t t = 0; t < count; ++t) {
        unrolled<Vectors>(
            [&](std::size_t j) { sums[j] = V::fma(V{factors[t]}, V::load(b + rows[t] + j * V::count), sums[j]); });
    }
    V least{T{}};
    unrolled<Vectors>(
        [&](std::size_t j) { least = V::select(sums[j] == V{T{}}, least + num::sign_of(sums[j]) - V{T{1}}, least); });
    if (V::any(least < V{T{}})) return false;
    T* to = Matrix<T>{product.c}.data + part.column;
    unrolled<Vectors>([&](std::size_t j) {
        finish(to + j * V::count, sums[j], j + 1 < Vectors ? V::count : part.last_lanes, part.first_term > 0);
    });
    return true;
}

template <class T>
[[gnu::flatten]] void sparse_product(const Product& whole) {
    static constexpr auto tiles = []<std::size_t... I>(std::index_sequence<I...>) {
        return std::array{sparse_tile<T, I + 1>...};
    }(std::make_index_sequence<product_vectors>{});
    constexpr std::size_t block = Policy::checked_cpu().across.block;

    const Matrix<T> a = whole.a;
    const std::size_t row_stride = whole.b.row_stride;
    bool exact = true;
    for (std::size_t first = 0; first < whole.k; first += block) {
        T factors[block];
        std::size_t rows[block];
        std::size_t count = 0;
        for (std::size_t t = 0, terms = std::min(block, whole.k - first); t < terms; ++t) {
            const auto bits = std::bit_cast<num::Bits<T>>(*a.at(0, first + t));
            factors[count] = std::bit_cast<T>(bits);
            rows[count] = t * row_stride;
            count += (bits << 1) != 0 ? 1 : 0;
        }
        for_each_panel<T>(whole, [&](Part part, std::size_t vectors) {
            part.first_term = first;
            exact = exact && tiles[vectors - 1](whole, part, factors, rows, count);
        });
    }
    if (!exact) product<T>(whole);
}

/// `Vectors` of the one row, from `column` on.
template <class T, std::size_t Vectors>
void transposed_tile(const Product& product, std::size_t column) {
    using V = Lanes<T>;
    const Matrix<T> a = product.a;
    const std::size_t stride = product.b.row_stride;
    const T* b = reinterpret_cast<const T*>(product.b.data) + column * stride;
    for (std::size_t first = 0; first < product.k; first += product.block) {
        const std::size_t end = std::min(first + product.block, product.k);
        V sums[Vectors];
        unrolled<Vectors>([&](std::size_t j) { sums[j] = V{T{}}; });
        // Adds the terms from `least` on, of those that one load at t gives.
        const auto add = [&](std::size_t t, std::size_t least) {
            unrolled<Vectors>([&](std::size_t j) {
                load_transposed(b + j * V::count * stride + t, stride, [&](std::size_t i, V terms) {
                    if (i >= least) sums[j] = V::fma(V{*a.at(0, t + i)}, terms, sums[j]);
                });
            });
        };
        constexpr std::size_t width = transposed_lanes<T>;
        std::size_t t = first;
        for (; t + width <= end; t += width) add(t, 0);
        if (t < end) add(end - width, t + width - end);
        T* to = Matrix<T>{product.c}.data + column;
        unrolled<Vectors>([&](std::size_t j) { finish(to + j * V::count, sums[j], V::count, first > 0); });
    }
}

template <class T>
[[gnu::flatten]] void transposed_product(const Product& product) {
    // Two sums hide the latency. More rows than these are more than the processor fetches ahead.
    constexpr std::size_t lanes = Lanes<T>::count;
    constexpr std::size_t vectors = std::clamp<std::size_t>(16 / lanes, 2, 4);
    std::size_t column = 0;
    for (; column + vectors * lanes <= product.n; column += vectors * lanes)
        transposed_tile<T, vectors>(product, column);
    // The last vector may overlap the one before, which it computes again.
    for (; column < product.n; column += lanes) transposed_tile<T, 1>(product, std::min(column, product.n - lanes));
}

/// `Rows` rows of one block of terms, one vector after another.
template <class T, std::size_t Rows>
void lanewise_tile(const Product& product, const Part& part, std::size_t top) {
    using V = Lanes<T>;
    const Offsets offsets = product.offsets;
    const Matrix<T> c = product.c;
    const T* rows[Rows];
    T* to[Rows];
    unrolled<Rows>([&](std::size_t i) {
        rows[i] = Matrix<T>{product.a}.data + offsets.a_rows[top + i];
        to[i] = c.data + (offsets.c_rows != nullptr ? offsets.c_rows[top + i] : (top + i) * c.row_stride);
    });
    const Panels panels = product.b;
    const bool adds = product.adds || part.first_term > 0;
    const T* bias = bias_after<T>(product, part);
    const auto vector = [&, part](std::size_t column, auto... lanes) {
        const T* b = first_row<T>(panels, {column, 0, part.first_term, 0}) + column % (product_vectors * V::count);
        V sums[Rows];
        unrolled<Rows>([&](std::size_t i) { sums[i] = V{T{}}; });
        for (std::size_t t = part.first_term; t < part.first_term + part.terms; ++t, b += panels.row_stride) {
            const std::size_t offset = column + (offsets.a_terms != nullptr ? offsets.a_terms[t] : 0);
            const V right = V::load(b);
            unrolled<Rows>(
                [&](std::size_t i) { sums[i] = V::fma(V::load(rows[i] + offset, lanes...), right, sums[i]); });
        }
        if (adds) unrolled<Rows>([&](std::size_t i) { sums[i] = V::load(to[i] + column, lanes...) + sums[i]; });
        if (bias != nullptr)
            unrolled<Rows>([&](std::size_t i) { sums[i] = sums[i] + V::load(bias + column, lanes...); });
        unrolled<Rows>([&](std::size_t i) { sums[i].store(to[i] + column, lanes...); });
    };
    // The short vector goes first: its loads reach into the next row, and would wait for a store there.
    const std::size_t whole = product.n - product.n % V::count;
    if (whole < product.n) vector(whole, product.n - whole);
    for (std::size_t column = 0; column < whole; column += V::count) vector(column);
}

template <class T>
[[gnu::flatten]] void lanewise_product(const Product& product) {
    for (std::size_t first = 0; first < product.k; first += product.block) {
        const Part part{0, 0, first, std::min(product.block, product.k - first)};
        std::size_t top = 0;
        for (; top + 8 <= product.m && top + 9 != product.m; top += 8) lanewise_tile<T, 8>(product, part, top);
        // A lone row would wait on each of its terms.
        for (; top + 9 == product.m; top += 9) lanewise_tile<T, 9>(product, part, top);
        for (; top + 4 <= product.m; top += 4) lanewise_tile<T, 4>(product, part, top);
        for (; top < product.m; ++top) lanewise_tile<T, 1>(product, part, top);
    }
}

}  // namespace tenon::backend::cpu::HWY_NAMESPACE
