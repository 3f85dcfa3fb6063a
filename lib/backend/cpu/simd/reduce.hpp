// Reductions, with lanes over separate results or over the fixed lanes of the order.
#pragma once

#include "backend/cpu/simd/move.hpp"
#include "backend/cpu/simd/strip.hpp"
#include "tenon/ops/functions/square.hpp"
#include "tenon/scalar/policy.hpp"

namespace tenon::backend::cpu::HWY_NAMESPACE {

enum class Summand : std::uint8_t { element, product, squared_deviation };

/// The terms of a reduction.
template <class T, Summand Kind>
struct Source {
    using Lane = T;
    const T* first;
    const T* second;
    std::size_t stride;

    Source(const Folded& in)
        : first{reinterpret_cast<const T*>(in.first)},
          second{reinterpret_cast<const T*>(in.second)},
          stride{in.stride} {}

    Lanes<T> load(std::size_t row, std::size_t column, auto... lanes) const {
        const std::size_t at = row * stride + column;
        const Lanes<T> term = Lanes<T>::load(first + at, lanes...);
        if constexpr (Kind == Summand::product) return term * Lanes<T>::load(second + at, lanes...);
        if constexpr (Kind == Summand::squared_deviation) return prim::Square::value(term - Lanes<T>{second[row]});
        return term;
    }
};

/// Folds `Count` vectors of columns, or one of `lanes`.
template <class P, Order How, std::size_t Count, class T>
void fold_columns(T* out, const auto& in, std::size_t column, std::size_t rows, auto... lanes) {
    using V = Lanes<T>;
    using Sums = Strip<T, Count>;
    const auto load = [&](std::size_t row) -> Sums {
        return Sums::made([&](std::size_t v) { return in.load(row, column + v * V::count, lanes...); });
    };
    const auto merge = [](const Sums& a, const Sums& b) { return P::Merge::value(a, b); };
    const Sums total = How.fold(
        rows, P::start(load(0)), [&](const Sums& sums, std::size_t row) { return merge(sums, load(row)); }, merge);
    unrolled<Count>([&](std::size_t v) { total[v].store(out + column + v * V::count, lanes...); });
}

template <class P, class From, Order How>
[[gnu::flatten]] void down_columns(std::byte* result, const Folded& terms, std::size_t rows, std::size_t columns) {
    using T = typename From::Lane;
    constexpr std::size_t lanes = Lanes<T>::count;
    T* out = reinterpret_cast<T*>(result);
    const From in = terms;
    std::size_t j = 0;
    for (; j + 4 * lanes <= columns; j += 4 * lanes) fold_columns<P, How, 4>(out, in, j, rows);
    for (; j + 2 * lanes <= columns; j += 2 * lanes) fold_columns<P, How, 2>(out, in, j, rows);
    for (; j < columns; j += lanes) fold_columns<P, How, 1>(out, in, j, rows, std::min(lanes, columns - j));
}

inline constexpr Order along = Policy::checked_cpu().along;

/// Writes the partial results of one run of `along`, for `Rows` rows side by side, which hides their latency.
template <class P, std::size_t Rows, class T>
void fold_run(T* partials, const auto& in, std::size_t top, std::size_t first, std::size_t end) {
    using V = Lanes<T>;
    constexpr std::size_t vectors = along.lanes / V::count;
    static_assert(along.lanes % V::count == 0);

    V partial[Rows * vectors];
    unrolled<Rows * vectors>(
        [&](std::size_t i) { partial[i] = V{P::start(in.first[(top + i / vectors) * in.stride])}; });
    const auto merged = [&](std::size_t i, auto... lanes) {
        return P::Merge::value(partial[i], in.load(top + i / vectors, first + i % vectors * V::count, lanes...));
    };
    for (; first + along.lanes <= end; first += along.lanes)
        unrolled<Rows * vectors>([&](std::size_t i) { partial[i] = merged(i); });
    unrolled<Rows * vectors>([&](std::size_t i) {
        if (const std::size_t column = first + i % vectors * V::count; column < end) {
            const std::size_t rest = std::min(V::count, end - column);
            partial[i] = V::select(V::first(rest), merged(i, rest), partial[i]);
        }
        partial[i].store(partials + i * V::count);
    });
}

/// So many rows are folded side by side.
template <class T>
inline constexpr std::size_t row_group = std::clamp<std::size_t>(Lanes<T>::count / 2, 1, 4);

/// The results of `Rows` rows. A vector's worth are finished in its lanes.
template <class P, std::size_t Rows, class T>
void fold_rows(T* out, const auto& in, std::size_t top, std::size_t columns) {
    constexpr std::size_t group = std::min(Rows, row_group<T>);
    constexpr std::size_t width = Rows == Lanes<T>::count ? Rows : 1;
    using Number = std::conditional_t<width == 1, T, Lanes<T>>;
    Number totals[Rows / width]{};
    for (std::size_t j = 0; j < columns; j += along.block) {
        const std::size_t count = std::min(along.block, columns - j);
        Number partials[Rows / width * along.lanes];
        if constexpr (width == 1) {
            fold_run<P, Rows>(partials, in, top, j, j + count);
        } else {
            T rows[Rows * along.lanes];
            for (std::size_t i = 0; i < Rows; i += group)
                fold_run<P, group>(rows + i * along.lanes, in, top + i, j, j + count);
            for (std::size_t lane = 0; lane < along.lanes; lane += Rows)
                transpose_square(reinterpret_cast<T*>(partials + lane), Rows, rows + lane, along.lanes, Rows, Rows);
        }
        for (std::size_t i = 0; i < Rows / width; ++i) {
            const Number* lanes = partials + i * along.lanes;
            Number run = lanes[0];
            for (std::size_t lane = 1; lane < std::min(count, along.lanes); ++lane)
                run = P::Merge::value(run, lanes[lane]);
            totals[i] = j == 0 ? run : P::Merge::value(totals[i], run);
        }
    }
    std::memcpy(out + top, totals, sizeof totals);
}

template <class P, class From>
[[gnu::flatten]] void along_rows(std::byte* result, const Folded& terms, std::size_t rows, std::size_t columns) {
    using T = typename From::Lane;
    T* out = reinterpret_cast<T*>(result);
    const From in = terms;
    std::size_t row = 0;
    for (; row + Lanes<T>::count <= rows; row += Lanes<T>::count) fold_rows<P, Lanes<T>::count>(out, in, row, columns);
    for (; row + row_group<T> <= rows; row += row_group<T>) fold_rows<P, row_group<T>>(out, in, row, columns);
    for (; row < rows; ++row) fold_rows<P, 1>(out, in, row, columns);
}

}  // namespace tenon::backend::cpu::HWY_NAMESPACE
