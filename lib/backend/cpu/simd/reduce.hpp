// Reductions, with lanes over separate results or over the fixed lanes of the order.
#pragma once

#include "backend/cpu/simd/move.hpp"
#include "backend/cpu/simd/strip.hpp"
#include "tenon/scalar/policy.hpp"

namespace tenon::backend::cpu::HWY_NAMESPACE {

/// Folds `Count` vectors of columns, or one of `lanes`.
template <class P, Order How, std::size_t Count, class T>
HWY_INLINE void fold_columns(T* out, const T* in, std::size_t stride, std::size_t rows, auto... lanes) {
    using V = Lanes<T>;
    using Sums = Strip<T, Count>;
    const auto load = [&](std::size_t row) -> Sums {
        return Sums::made([&](std::size_t v) { return V::load(in + row * stride + v * V::count, lanes...); });
    };
    const auto merge = [](const Sums& a, const Sums& b) { return P::Merge::value(a, b); };
    const Sums total = How.fold(
        rows, P::start(load(0)), [&](const Sums& sums, std::size_t row) { return merge(sums, load(row)); }, merge);
    unrolled<Count>([&](std::size_t v) { total[v].store(out + v * V::count, lanes...); });
}

template <class P, class T, Order How>
[[gnu::flatten]] void down_columns(std::byte* result, const Tile& tile, std::size_t rows, std::size_t columns) {
    constexpr std::size_t lanes = Lanes<T>::count;
    T* out = reinterpret_cast<T*>(result);
    const Matrix<T> in = tile;
    std::size_t j = 0;
    for (; j + 4 * lanes <= columns; j += 4 * lanes) fold_columns<P, How, 4>(out + j, in.data + j, in.row_stride, rows);
    for (; j + 2 * lanes <= columns; j += 2 * lanes) fold_columns<P, How, 2>(out + j, in.data + j, in.row_stride, rows);
    for (; j < columns; j += lanes)
        fold_columns<P, How, 1>(out + j, in.data + j, in.row_stride, rows, std::min(lanes, columns - j));
}

inline constexpr Order along = Policy::checked_cpu().along;

/// Writes the partial results of one run of `along`.
template <class P, class T>
HWY_INLINE void fold_run(T* partials, const T* terms, std::size_t count, T start) {
    using V = Lanes<T>;
    constexpr std::size_t vectors = along.lanes / V::count;
    static_assert(along.lanes % V::count == 0);

    V partial[vectors];
    unrolled<vectors>([&](std::size_t v) { partial[v] = V{start}; });
    std::size_t i = 0;
    for (; i + along.lanes <= count; i += along.lanes) {
        unrolled<vectors>(
            [&](std::size_t v) { partial[v] = P::Merge::value(partial[v], V::load(terms + i + v * V::count)); });
    }
    unrolled<vectors>([&](std::size_t v) {
        if (const std::size_t first = i + v * V::count; first < count) {
            const std::size_t rest = std::min(V::count, count - first);
            partial[v] =
                V::select(V::first(rest), P::Merge::value(partial[v], V::load(terms + first, rest)), partial[v]);
        }
        partial[v].store(partials + v * V::count);
    });
}

/// One result for each lane of `Number`, which is `T` or `Lanes<T>`.
template <class P, class Number, class T>
HWY_INLINE Number fold_rows(const Matrix<T>& in, std::size_t top, std::size_t columns) {
    constexpr std::size_t rows = std::same_as<Number, T> ? 1 : Lanes<T>::count;
    Number total{T{}};
    for (std::size_t j = 0; j < columns; j += along.block) {
        const std::size_t count = std::min(along.block, columns - j);
        T partials[rows * along.lanes];
        for (std::size_t i = 0; i < rows; ++i)
            fold_run<P>(partials + i * along.lanes, in.at(top + i, j), count, P::start(*in.at(top + i, 0)));
        Number lanes[along.lanes];
        for (std::size_t lane = 0; lane < along.lanes; lane += rows) {
            if constexpr (rows == 1) {
                lanes[lane] = Number{partials[lane]};
            } else {
                transpose_square(reinterpret_cast<T*>(lanes + lane), rows, partials + lane, along.lanes, rows, rows);
            }
        }
        Number run = lanes[0];
        for (std::size_t lane = 1; lane < std::min(count, along.lanes); ++lane) run = P::Merge::value(run, lanes[lane]);
        total = j == 0 ? run : P::Merge::value(total, run);
    }
    return total;
}

template <class P, class T>
[[gnu::flatten]] void along_rows(std::byte* result, const Tile& tile, std::size_t rows, std::size_t columns) {
    using V = Lanes<T>;
    T* out = reinterpret_cast<T*>(result);
    std::size_t row = 0;
    for (; V::count > 1 && row + V::count <= rows; row += V::count)
        fold_rows<P, V>(Matrix<T>{tile}, row, columns).store(out + row);
    for (; row < rows; ++row) out[row] = fold_rows<P, T>(Matrix<T>{tile}, row, columns);
}

}  // namespace tenon::backend::cpu::HWY_NAMESPACE
