// The matrix product. Lanes run over columns of the result, so each element adds its terms in index order.
#pragma once

#include "backend/cpu/simd/lanes.hpp"
#include "tenon/scalar/policy.hpp"

namespace tenon::backend::cpu::HWY_NAMESPACE {

/// The vectors in a row of the register tile. AVX2 has 16 registers, and the other vector targets 32.
inline constexpr std::size_t product_vectors = HWY_TARGET == HWY_AVX2 ? 2 : 4;

/// One block of terms for one register tile. It is stored if it is the `first`, and added otherwise.
template <class T, std::size_t Rows, std::size_t Vectors>
[[gnu::flatten]] void product_tile(T* c, std::size_t c_stride, const T* a, std::size_t a_row_stride, std::size_t a_step,
                                   const T* b, std::size_t terms, std::size_t last_lanes, bool first) {
    using V = Lanes<T>;
    V sums[Rows * Vectors];
    unrolled<Rows * Vectors>([&](std::size_t i) { sums[i] = V{T{}}; });
    for (std::size_t k = 0; k < terms; ++k, a += a_step, b += Vectors * V::count) {
        V right[Vectors];
        unrolled<Vectors>([&](std::size_t j) { right[j] = V::load(b + j * V::count); });
        unrolled<Rows>([&](std::size_t i) {
            const V left{a[i * a_row_stride]};
            unrolled<Vectors>(
                [&](std::size_t j) { sums[i * Vectors + j] = V::fma(left, right[j], sums[i * Vectors + j]); });
        });
    }
    unrolled<Rows * Vectors>([&](std::size_t i) {
        T* to = c + i / Vectors * c_stride + i % Vectors * V::count;
        if (i % Vectors + 1 < Vectors || last_lanes == V::count) {
            (first ? sums[i] : V::load(to) + sums[i]).store(to);
        } else {
            (first ? sums[i] : V::load(to, last_lanes) + sums[i]).store(to, last_lanes);
        }
    });
}

template <class T>
void product(const Tile& result, const Tile& left, const std::byte* packed, std::size_t m, std::size_t n, std::size_t k,
             Summation how) {
    static constexpr auto tiles = []<std::size_t... I>(std::index_sequence<I...>) {
        return std::array{product_tile<T, I / product_vectors + 1, I % product_vectors + 1>...};
    }(std::make_index_sequence<product_rows * product_vectors>{});
    static_assert(Policy::checked_cpu().across.lanes == 1);
    constexpr std::size_t lanes = Lanes<T>::count;

    const Matrix<T> c = result;
    const Matrix<T> a = left;
    for (std::size_t j = 0; j < n; j += product_vectors * lanes) {
        const std::size_t columns = std::min(product_vectors * lanes, n - j);
        const std::size_t vectors = (columns + lanes - 1) / lanes;
        const T* panel = reinterpret_cast<const T*>(packed) + j * k;
        for (std::size_t t = 0; t == 0 || t < k; t += how.block) {
            for (std::size_t i = 0, rows = 0; i < m; i += rows) {
                // The last two tiles share their rows evenly, since a tile of one or two rows is slow.
                rows = m - i <= product_rows ? m - i : std::min(product_rows, (m - i + 1) / 2);
                tiles[(rows - 1) * product_vectors + vectors - 1](
                    c.at(i, j), c.row_stride, a.at(i, t), a.row_stride, a.column_stride, panel + t * vectors * lanes,
                    std::min(how.block, k - t), columns - (vectors - 1) * lanes, t == 0 && !how.adds);
            }
        }
    }
}

}  // namespace tenon::backend::cpu::HWY_NAMESPACE
