// Elementwise kernels and strided copies.
#pragma once

#include "backend/cpu/simd/lanes.hpp"

namespace tenon::backend::cpu::HWY_NAMESPACE {

/// One row of a result, whose operand i is constant along the row if bit i of `Uniform` is set.
template <class P, class T, std::size_t Uniform, std::size_t... I>
HWY_INLINE void map_rows(const Tile* tiles, TileIndices at, std::size_t rows, std::size_t columns,
                         std::index_sequence<I...>) {
    using V = Lanes<T>;
    const Matrix<T> out = tiles[at[0]];
    const Matrix<T> in[] = {tiles[at[I + 1]]...};
    for (std::size_t row = 0; row < rows; ++row) {
        T* to = out.at(row, 0);
        const T* from[] = {in[I].at(row, 0)...};
        const V uniform[] = {V{(Uniform >> I & 1) != 0 ? *from[I] : T{}}...};
        std::size_t j = 0;
        for (; j + V::count <= columns; j += V::count) {
            P::value(((Uniform >> I & 1) != 0 ? uniform[I] : V::load(from[I] + j))...).store(to + j);
        }
        if (const std::size_t rest = columns - j; V::count > 1 && rest > 0) {
            P::value(((Uniform >> I & 1) != 0 ? uniform[I] : V::load(from[I] + j, rest))...).store(to + j, rest);
        }
    }
}

template <class P, class T>
[[gnu::flatten]] void map(const Tile* tiles, TileIndices at, std::size_t rows, std::size_t columns) {
    std::size_t uniform = 0;
    unrolled<P::arity>([&](std::size_t i) { uniform |= std::size_t{tiles[at[i + 1]].column_stride == 0} << i; });
    [&]<std::size_t... Uniform>(std::index_sequence<Uniform...>) {
        (void)((uniform == Uniform &&
                (map_rows<P, T, Uniform>(tiles, at, rows, columns, std::make_index_sequence<P::arity>{}), true)) ||
               ...);
    }(std::make_index_sequence<1 << P::arity>{});
}

/// Copies up to a square of vectors from columns that lie along memory to rows that do.
template <class T>
HWY_INLINE void transpose_square(T* to, std::size_t to_stride, const T* from, std::size_t from_stride, std::size_t rows,
                                 std::size_t columns) {
    using V = Lanes<T>;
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

struct Identity {
    static constexpr std::size_t arity = 1;
    static auto value(auto x) { return x; }
};

template <class T>
[[gnu::flatten]] void copy(const Tile* tiles, TileIndices at, std::size_t rows, std::size_t columns) {
    constexpr std::size_t side = Lanes<T>::count;
    const Matrix<T> out = tiles[at[0]];
    const Matrix<T> in = tiles[at[1]];
    if (out.column_stride == 1 && in.column_stride <= 1) {
        map<Identity, T>(tiles, at, rows, columns);
    } else if (out.column_stride == 1 && in.row_stride == 1 && rows * columns >= 4 * side) {
        for (std::size_t j = 0; j < columns; j += side) {
            for (std::size_t i = 0; i < rows; i += side) {
                if (i + side <= rows && j + side <= columns) {
                    transpose_square(out.at(i, j), out.row_stride, in.at(i, j), in.column_stride, side, side);
                } else {
                    transpose_square(out.at(i, j), out.row_stride, in.at(i, j), in.column_stride,
                                     std::min(side, rows - i), std::min(side, columns - j));
                }
            }
        }
#if HWY_TARGET != HWY_SCALAR
    } else if (out.column_stride == 1 && in.column_stride == 2) {
        using V = Lanes<T>;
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
    // Even rows go before odd ones: a vector load stalls if it overlaps the store just before it.
    for (const std::size_t parity : {0U, 1U}) {
        for (std::size_t i = parity; i < rows; i += 2) {
            for (std::size_t j = 0; out.column_stride != 1 && j < columns; ++j) *out.at(i, j) += *in.at(i, j);
            for (std::size_t j = 0; out.column_stride == 1 && j < columns; j += V::count) {
                const std::size_t count = std::min(V::count, columns - j);
                (V::load(out.at(i, j), count) + V::load(in.at(i, j), count)).store(out.at(i, j), count);
            }
        }
    }
}

}  // namespace tenon::backend::cpu::HWY_NAMESPACE
