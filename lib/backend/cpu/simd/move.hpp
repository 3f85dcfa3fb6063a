// Strided copies.
#pragma once

#include "backend/cpu/simd/lanes.hpp"

namespace tenon::backend::cpu::HWY_NAMESPACE {

/// The lanes in 128 bits, within which shuffles are cheap.
template <class T>
inline constexpr std::size_t block_lanes = std::min(Lanes<T>::count, 16 / sizeof(T));

/// Vector i holds element i of each of a vector's worth of lines. The loads themselves sort the blocks.
template <class T>
HWY_INLINE std::array<Lanes<T>, block_lanes<T>> load_transposed(const T* from, std::size_t stride) {
    using V = Lanes<T>;
#if HWY_TARGET == HWY_SCALAR
    static_cast<void>(stride);
    return {V::load(from)};
#else
    constexpr std::size_t side = block_lanes<T>;
    const auto line = [&](std::size_t j) {
        auto blocks = hn::LoadDup128(V::tag, from + j * stride);
        unrolled<V::count / side - 1>([&](std::size_t i) {
            const auto later = hn::Not(V::first((i + 1) * side));
            blocks = hn::IfThenElse(later, hn::LoadDup128(V::tag, from + ((i + 1) * side + j) * stride), blocks);
        });
        return blocks;
    };
    const auto mixed = [](V a, V b) {
        return std::array<V, 2>{hn::InterleaveLower(V::tag, a.raw, b.raw), hn::InterleaveUpper(V::tag, a.raw, b.raw)};
    };
    if constexpr (side == 2) {
        return mixed(line(0), line(1));
    } else {
        const auto even = mixed(line(0), line(2));
        const auto odd = mixed(line(1), line(3));
        const auto low = mixed(even[0], odd[0]);
        const auto high = mixed(even[1], odd[1]);
        return {low[0], low[1], high[0], high[1]};
    }
#endif
}

/// Copies up to a square of vectors from columns that lie along memory to rows that do.
template <class T>
HWY_INLINE void transpose_square(T* to, std::size_t to_stride, const T* from, std::size_t from_stride, std::size_t rows,
                                 std::size_t columns) {
    using V = Lanes<T>;
    if (rows == V::count && columns == V::count) {
        for (std::size_t top = 0; top < V::count; top += block_lanes<T>) {
            const auto lines = load_transposed(from + top, from_stride);
            unrolled<block_lanes<T>>([&](std::size_t i) { lines[i].store(to + (top + i) * to_stride); });
        }
        return;
    }
    V lines[V::count];
    unrolled<V::count>([&](std::size_t j) {
        lines[j] = j >= columns       ? V{T{}}
                   : rows == V::count ? V::load(from + j * from_stride)
                                      : V::load(from + j * from_stride, rows);
    });
#if HWY_TARGET != HWY_SCALAR
    // Each round moves one bit of the lane number into the vector number.
    unrolled<std::bit_width(V::count) - 1>([&](std::size_t /*round*/) {
        V next[V::count];
        unrolled<V::count / 2>([&](std::size_t i) {
            next[i] = hn::ConcatEven(V::tag, lines[2 * i + 1].raw, lines[2 * i].raw);
            next[i + V::count / 2] = hn::ConcatOdd(V::tag, lines[2 * i + 1].raw, lines[2 * i].raw);
        });
        unrolled<V::count>([&](std::size_t i) { lines[i] = next[i]; });
    });
#endif
    unrolled<V::count>([&](std::size_t i) {
        if (i < rows)
            columns == V::count ? lines[i].store(to + i * to_stride) : lines[i].store(to + i * to_stride, columns);
    });
}

/// Writes each row of `out` from `value(row, column, lanes...)`, which is given a number of lanes only at a row's end.
template <class T>
HWY_INLINE void fill_rows(const Matrix<T>& out, std::size_t rows, std::size_t columns, auto value) {
    constexpr std::size_t lanes = Lanes<T>::count;
    const std::size_t whole = columns - columns % lanes;
    for (std::size_t i = 0; i < rows; ++i) {
        T* row = out.at(i, 0);
        for (std::size_t j = 0; j < whole; j += lanes) value(i, j).store(row + j);
        if (whole < columns) value(i, whole, columns - whole).store(row + whole, columns - whole);
    }
}

template <class T>
[[gnu::flatten]] void copy(const Tile& to, const Tile& from, std::size_t rows, std::size_t columns) {
    using V = Lanes<T>;
    constexpr std::size_t side = V::count;
    const Matrix<T> out = to;
    const Matrix<T> in = from;
    if (out.column_stride == 1 && in.column_stride == 1) {
        fill_rows(out, rows, columns,
                  [&](std::size_t i, std::size_t j, auto... lanes) { return V::load(in.at(i, 0) + j, lanes...); });
    } else if (out.column_stride == 1 && in.column_stride == 0) {
        fill_rows(out, rows, columns, [&](std::size_t i, auto... /*place*/) { return V{*in.at(i, 0)}; });
    } else if (out.column_stride == 1 && in.row_stride == 1 && rows * columns >= 4 * side) {
        constexpr std::size_t band = 32;  // so that a row of `out` gets several cache lines at a time
        for (std::size_t first = 0; first < columns; first += band) {
            for (std::size_t i = 0; i < rows; i += side) {
                for (std::size_t j = first; j < std::min(first + band, columns); j += side) {
                    if (i + 4 * side < rows && j + side <= columns)
                        unrolled<side>([&](std::size_t line) { __builtin_prefetch(in.at(i + 4 * side, j + line)); });
                    // The last square may overlap the one before.
                    const std::size_t height = std::min(side, rows);
                    const std::size_t width = std::min(side, columns);
                    const std::size_t top = std::min(i, rows - height);
                    const std::size_t left = std::min(j, columns - width);
                    transpose_square(out.at(top, left), out.row_stride, in.at(top, left), in.column_stride, height,
                                     width);
                }
            }
        }
#if HWY_TARGET != HWY_SCALAR
    } else if (out.column_stride == 1 && in.column_stride == 2) {
        for (std::size_t i = 0; i < rows; ++i) {
            for (std::size_t j = 0; j < columns; j += side) {
                const std::size_t count = std::min(side, columns - j);
                const std::size_t low = std::min(side, 2 * count - 1);
                V{hn::ConcatEven(V::tag, V::load(in.at(i, j) + low, 2 * count - 1 - low).raw,
                                 V::load(in.at(i, j), low).raw)}
                    .store(out.at(i, j), count);
            }
        }
#endif
    } else {
        for (std::size_t i = 0; i < rows; ++i) {
            for (std::size_t j = 0; j < columns; ++j) *out.at(i, j) = *in.at(i, j);
        }
    }
}

template <class T>
[[gnu::flatten]] void accumulate(const Tile& to, const Tile& from, std::size_t rows, std::size_t columns) {
    using V = Lanes<T>;
    const Matrix<T> out = to;
    const Matrix<T> in = from;
    if (out.column_stride != 1 || in.column_stride != 1) {
        for (std::size_t i = 0; i < rows; ++i) {
            for (std::size_t j = 0; j < columns; ++j) *out.at(i, j) += *in.at(i, j);
        }
        return;
    }
    // Even rows go before odd ones: a vector load stalls if it overlaps the store just before it.
    for (std::size_t parity = 0; parity < std::min<std::size_t>(rows, 2); ++parity) {
        const Matrix<T> half = Tile{reinterpret_cast<std::byte*>(out.at(parity, 0)), 2 * out.row_stride, 1};
        fill_rows(half, (rows + 1 - parity) / 2, columns, [&](std::size_t i, std::size_t j, auto... lanes) {
            return V::load(half.at(i, 0) + j, lanes...) + V::load(in.at(2 * i + parity, 0) + j, lanes...);
        });
    }
}

}  // namespace tenon::backend::cpu::HWY_NAMESPACE
