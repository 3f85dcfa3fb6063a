// Strided copies.
#pragma once

#include "backend/cpu/simd/lanes.hpp"

namespace tenon::backend::cpu::HWY_NAMESPACE {

/// The lanes in 128 bits, within which shuffles are cheap.
template <class T>
inline constexpr std::size_t block_lanes = std::min(Lanes<T>::count, 16 / sizeof(T));

/// The elements that `load_transposed` takes from each line: half a vector, and at least a block.
template <class T>
inline constexpr std::size_t transposed_lanes = std::max(Lanes<T>::count / 2, block_lanes<T>);

/// Transposes the square of blocks that lie in the same place of each `line(j)`, and hands its rows on from `first`.
template <class T>
void transpose_blocks(auto line, std::size_t first, auto take) {
    using V = Lanes<T>;
#if HWY_TARGET == HWY_SCALAR
    take(first, V{line(0)});
#else
    const auto take_mixed = [&](std::size_t i, auto a, auto b) {
        take(first + i, V{hn::InterleaveLower(V::tag, a, b)});
        take(first + i + 1, V{hn::InterleaveUpper(V::tag, a, b)});
    };
    if constexpr (block_lanes<T> == 2) {
        take_mixed(0, line(0), line(1));
    } else {
        const auto a = line(0);
        const auto b = line(1);
        const auto c = line(2);
        const auto d = line(3);
        take_mixed(0, hn::InterleaveLower(V::tag, a, c), hn::InterleaveLower(V::tag, b, d));
        take_mixed(2, hn::InterleaveUpper(V::tag, a, c), hn::InterleaveUpper(V::tag, b, d));
    }
#endif
}

/// Calls `take(i, vector)` with element i of each of a vector's worth of lines, for each i below `transposed_lanes`.
template <class T>
void load_transposed(const T* from, std::size_t stride, auto take) {
    using V = Lanes<T>;
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
    const auto pair = [&](std::size_t j) {
        constexpr hn::Half<typename V::Tag> half;
        return hn::Combine(V::tag, hn::LoadU(half, from + (j + block_lanes<T>)*stride),
                           hn::LoadU(half, from + j * stride));
    };
#if HWY_TARGET == HWY_AVX2
    transpose_blocks<T>(pair, 0, take);
#else
    constexpr hn::Repartition<float, typename V::Tag> floats;
    hn::Vec<typename V::Tag> later[block_lanes<T>];
    const auto earlier = [&](std::size_t j) {
        const __m512 a = hn::BitCast(floats, pair(j)).raw;
        const __m512 b = hn::BitCast(floats, pair(j + 2 * block_lanes<T>)).raw;
        later[j] = hn::BitCast(V::tag, hn::Vec512<float>{_mm512_maskz_shuffle_f32x4(0xffff, a, b, 0xdd)});
        return hn::BitCast(V::tag, hn::Vec512<float>{_mm512_maskz_shuffle_f32x4(0xffff, a, b, 0x88)});
    };
    transpose_blocks<T>(earlier, 0, take);
    transpose_blocks<T>([&](std::size_t j) { return later[j]; }, block_lanes<T>, take);
#endif
#else
    transpose_blocks<T>([&](std::size_t j) { return V::load(from + j * stride).raw; }, 0, take);
#endif
}

/// Copies up to a square of vectors from columns that lie along memory to rows that do.
template <class T>
void transpose_square(T* to, std::size_t to_stride, const T* from, std::size_t from_stride, std::size_t rows,
                      std::size_t columns) {
    using V = Lanes<T>;
    if (rows == V::count && columns == V::count) {
        for (std::size_t top = 0; top < V::count; top += transposed_lanes<T>) {
            load_transposed(from + top, from_stride,
                            [&](std::size_t i, V line) { line.store(to + (top + i) * to_stride); });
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
void fill_rows(const Matrix<T>& out, std::size_t rows, std::size_t columns, auto value) {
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
