// Reductions, with lanes over separate results or over the fixed lanes of the order.
#pragma once

#include "backend/cpu/simd/lanes.hpp"
#include "tenon/scalar/policy.hpp"

namespace tenon::backend::cpu::HWY_NAMESPACE {

/// Several vectors side by side, whose folds overlap in the processor.
template <class T, std::size_t Count>
struct Strip {
    Lanes<T> vectors[Count];
};

/// Folds `Count` vectors of columns, of which the last has `last_lanes`.
template <class P, class T, std::size_t Count>
HWY_INLINE void fold_columns(T* out, const T* in, std::size_t stride, std::size_t rows, std::size_t last_lanes) {
    using V = Lanes<T>;
    using Sums = Strip<T, Count>;
    const auto load = [&](std::size_t row, std::size_t v) {
        const T* from = in + row * stride + v * V::count;
        return last_lanes == V::count ? V::load(from) : V::load(from, last_lanes);
    };
    const auto each = [](auto make) {
        Sums result;
        unrolled<Count>([&](std::size_t v) { result.vectors[v] = make(v); });
        return result;
    };
    const Sums total = Policy::checked_cpu().across.fold(
        rows, each([&](std::size_t v) { return P::start(load(0, v)); }),
        [&](const Sums& sums, std::size_t row) {
            return each([&](std::size_t v) { return P::Merge::value(sums.vectors[v], load(row, v)); });
        },
        [&](const Sums& a, const Sums& b) {
            return each([&](std::size_t v) { return P::Merge::value(a.vectors[v], b.vectors[v]); });
        });
    unrolled<Count>([&](std::size_t v) { total.vectors[v].store(out + v * V::count, last_lanes); });
}

template <class P, class T>
[[gnu::flatten]] void down_columns(std::byte* result, const Tile& tile, std::size_t rows, std::size_t columns) {
    constexpr std::size_t lanes = Lanes<T>::count;
    T* out = reinterpret_cast<T*>(result);
    const Matrix<T> in = tile;
    std::size_t j = 0;
    for (; j + 4 * lanes <= columns; j += 4 * lanes)
        fold_columns<P, T, 4>(out + j, in.data + j, in.row_stride, rows, lanes);
    for (; j < columns; j += lanes)
        fold_columns<P, T, 1>(out + j, in.data + j, in.row_stride, rows, std::min(lanes, columns - j));
}

/// One run of `Policy::along`.
template <class P, class T>
HWY_INLINE T fold_run(const T* terms, std::size_t count, T start) {
    using V = Lanes<T>;
    constexpr std::size_t width = Policy::checked_cpu().along.lanes;
    constexpr std::size_t vectors = width / V::count;
    static_assert(width % V::count == 0);

    V partial[vectors];
    unrolled<vectors>([&](std::size_t v) { partial[v] = V{start}; });
    std::size_t i = 0;
    for (; i + width <= count; i += width) {
        unrolled<vectors>(
            [&](std::size_t v) { partial[v] = P::Merge::value(partial[v], V::load(terms + i + v * V::count)); });
    }
    T lanes[width];
    unrolled<vectors>([&](std::size_t v) {
        if (const std::size_t first = i + v * V::count; first < count) {
            const std::size_t rest = std::min(V::count, count - first);
            partial[v] =
                V::select(V::first(rest), P::Merge::value(partial[v], V::load(terms + first, rest)), partial[v]);
        }
        partial[v].store(lanes + v * V::count);
    });
    T total = lanes[0];
    for (std::size_t lane = 1; lane < std::min(count, width); ++lane) total = P::Merge::value(total, lanes[lane]);
    return total;
}

template <class P, class T>
[[gnu::flatten]] void along_rows(std::byte* result, const Tile& tile, std::size_t rows, std::size_t columns) {
    constexpr std::size_t block = Policy::checked_cpu().along.block;
    const Matrix<T> in = tile;
    for (std::size_t row = 0; row < rows; ++row) {
        const T* terms = in.at(row, 0);
        T total{};
        for (std::size_t j = 0; j < columns; j += block) {
            const T run = fold_run<P>(terms + j, std::min(block, columns - j), P::start(*terms));
            total = j == 0 ? run : P::Merge::value(total, run);
        }
        reinterpret_cast<T*>(result)[row] = total;
    }
}

}  // namespace tenon::backend::cpu::HWY_NAMESPACE
