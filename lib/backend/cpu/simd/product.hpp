// The matrix product. Lanes run over columns of the result, so each element adds its terms in index order.
#pragma once

#include "backend/cpu/simd/lanes.hpp"
#include "tenon/scalar/policy.hpp"

namespace tenon::backend::cpu::HWY_NAMESPACE {

/// The vectors in a row of the widest register tile. AVX2 has 16 registers, and the other vector targets 32.
inline constexpr std::size_t product_vectors = HWY_TARGET == HWY_AVX2 ? 2 : 4;

constexpr std::size_t tile_rows(std::size_t vectors) {
    return vectors == product_vectors ? product_rows : most_product_rows;
}

/// One block of terms for one panel of a product.
struct Part {
    std::size_t column;
    std::size_t last_lanes;  ///< In the last vector of a row.
    std::size_t first_term;
    std::size_t terms;
};

template <class T>
const T* first_row(const Panels& b, const Part& part) {
    return reinterpret_cast<const T*>(b.data) + part.column / (product_vectors * Lanes<T>::count) * b.panel_stride +
           part.first_term * b.row_stride;
}

/// The row that is added after a part, or null.
template <class T>
const T* bias_after(const Product& product, const Part& part) {
    return part.first_term + part.terms == product.k ? reinterpret_cast<const T*>(product.bias) : nullptr;
}

/// Rows [first, last) of a part, one register tile after another. `Listed` says that the terms have offsets.
template <class T, std::size_t Rows, std::size_t Vectors, bool Listed>
[[gnu::flatten]] void product_tiles(const Product& product, const Part& part, std::size_t first, std::size_t last) {
    using V = Lanes<T>;
    const Offsets& offsets = product.offsets;
    for (std::size_t top = first; top < last; top += Rows) {
        const Matrix<T> a = product.a;
        const T* rows[Rows];
        if (offsets.a_rows != nullptr) {
            unrolled<Rows>([&](std::size_t i) { rows[i] = a.data + offsets.a_rows[top + i]; });
        } else {
            unrolled<Rows>([&](std::size_t i) { rows[i] = a.at(top + i, 0); });
        }
        V sums[Rows * Vectors];
        unrolled<Rows * Vectors>([&](std::size_t i) { sums[i] = V{T{}}; });
        const T* b = first_row<T>(product.b, part);
        const std::size_t b_stride = product.b.row_stride;
        for (std::size_t t = part.first_term, end = t + part.terms; t < end; ++t, b += b_stride) {
            std::size_t offset = Listed ? offsets.a_terms[t] : t * a.column_stride;
            asm("" : "+r"(offset));  // one index for all rows is cheaper than a pointer for each
            V right[Vectors];
            unrolled<Vectors>([&](std::size_t j) { right[j] = V::load(b + j * V::count); });
            unrolled<Rows * Vectors>(
                [&](std::size_t i) { sums[i] = V::fma(V{rows[i / Vectors][offset]}, right[i % Vectors], sums[i]); });
        }

        const Matrix<T> c = product.c;
        const std::size_t* c_rows = offsets.c_rows;
        const Part own = part;  // vector stores may alias anything
        const bool adds = product.adds || own.first_term > 0;
        T* to[Rows];
        if (c_rows != nullptr) {
            unrolled<Rows>([&](std::size_t i) { to[i] = c.data + c_rows[top + i] + own.column; });
        } else {
            unrolled<Rows>([&](std::size_t i) { to[i] = c.data + (top + i) * c.row_stride + own.column; });
        }
        const T* bias = bias_after<T>(product, own);
        const auto for_each_sum = [&](auto visit) {
            unrolled<Rows * Vectors>([&](std::size_t i) {
                if (i % Vectors + 1 < Vectors) visit(sums[i], to[i / Vectors], i % Vectors * V::count);
            });
            const auto ends = [&](auto... lanes) {
                unrolled<Rows>([&](std::size_t i) {
                    visit(sums[(i + 1) * Vectors - 1], to[i], (Vectors - 1) * V::count, lanes...);
                });
            };
            own.last_lanes == V::count ? ends() : ends(own.last_lanes);
        };
        if (adds)
            for_each_sum([](V& sum, T* row, std::size_t j, auto... lanes) { sum = V::load(row + j, lanes...) + sum; });
        if (bias != nullptr) {
            for_each_sum([&](V& sum, T* /*row*/, std::size_t j, auto... lanes) {
                sum = sum + V::load(bias + own.column + j, lanes...);
            });
        }
        for_each_sum([](V& sum, T* row, std::size_t j, auto... lanes) { sum.store(row + j, lanes...); });
    }
}

/// Calls `visit(part, vectors)` for each panel, as a part without terms.
template <class T>
void for_each_panel(const Product& product, auto visit) {
    constexpr std::size_t lanes = Lanes<T>::count;
    for (std::size_t j = 0; j < product.n; j += product_vectors * lanes) {
        const std::size_t columns = std::min(product_vectors * lanes, product.n - j);
        const std::size_t vectors = (columns + lanes - 1) / lanes;
        visit(Part{j, columns - (vectors - 1) * lanes, 0, 0}, vectors);
    }
}

template <class T>
[[gnu::flatten]] void product(const Product& whole) {
    static constexpr auto tiles = []<std::size_t... I>(std::index_sequence<I...>) {
        constexpr auto vectors = [](std::size_t i) { return i / 2 % product_vectors + 1; };
        return std::array{product_tiles < T, std::min(I / 2 / product_vectors + 1, tile_rows(vectors(I))), vectors(I),
                          I % 2 == 1 > ...};
    }(std::make_index_sequence<most_product_rows * product_vectors * 2>{});
    static_assert(Policy::checked_cpu().across.lanes == 1);

    const std::size_t m = whole.m;
    const std::size_t listed = whole.offsets.a_terms != nullptr ? 1 : 0;
    for_each_panel<T>(whole, [&](Part part, std::size_t vectors) {
        const auto run = [&](std::size_t rows, std::size_t first, std::size_t last) {
            if (first < last)
                tiles[((rows - 1) * product_vectors + vectors - 1) * 2 + listed](whole, part, first, last);
        };
        // The last two tiles share their rows evenly, since a tile of one or two rows is slow.
        const std::size_t most = tile_rows(vectors);
        const std::size_t over = vectors == product_vectors ? m % product_rows : m % most_product_rows;
        const std::size_t rest = over == 0 ? 0 : std::min(m, over + most);
        const std::size_t last = rest > most ? rest / 2 : rest;
        for (; part.first_term < whole.k; part.first_term += part.terms) {
            part.terms = std::min(whole.block, whole.k - part.first_term);
            run(most, 0, m - rest);
            run(rest - last, m - rest, m - last);
            run(last, m - last, m);
        }
    });
}

}  // namespace tenon::backend::cpu::HWY_NAMESPACE
