// The table of SIMD kernels. There is one for each instruction set and element type.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tenon/scalar/policy.hpp"

namespace tenon::backend::cpu {

/// A matrix in memory. Strides count elements.
struct Tile {
    std::byte* data;
    std::size_t row_stride;
    std::size_t column_stride;
};

/// The result of an elementwise kernel, then its operands, as places in a list of tiles.
using TileIndices = std::array<std::uint16_t, 4>;

/// Column strides are 1, or 0 for an operand that is constant along a row. The result may be an operand.
using MapKernel = void (*)(const Tile* tiles, TileIndices at, std::size_t rows, std::size_t columns);

/// Folds the rows of `in` into one, or each row into one element, in the orders of `Policy::checked_cpu()`.
using ReduceKernel = void (*)(std::byte* out, const Tile& in, std::size_t rows, std::size_t columns);

struct Reducer {
    ReduceKernel down_columns;
    ReduceKernel along_rows;
};

/// The rows in one register tile of the matrix product.
inline constexpr std::size_t product_rows = 6;

/// How a product adds its terms: in blocks, and onto what the result holds or not.
struct Summation {
    std::size_t block = Policy::checked_cpu().across.block;
    bool adds = false;
};

struct Kernels {
    std::size_t element_bytes;
    std::size_t lanes;
    std::size_t panel;  ///< The columns in one register tile of the matrix product.

    const MapKernel* map;  ///< In the order of `prim::Functions`.
    MapKernel copy;        ///< For any strides.
    /// to += from, where the columns of `from` lie along memory.
    void (*accumulate)(const Tile& to, const Tile& from, std::size_t rows, std::size_t columns);
    Reducer sum;
    Reducer amax;

    /// c = a b, fused. `b` is packed as panels of k rows, each `panel` wide but for
    /// the last, which is padded to whole vectors.
    void (*product)(const Tile& c, const Tile& a, const std::byte* b, std::size_t m, std::size_t n, std::size_t k,
                    Summation how);
};

struct Target {
    const char* name;
    Kernels binary32;
    Kernels binary64;
};

/// The target of this name, or the best one for an empty name. Fails if this processor lacks it.
const Target& find_target(std::string_view name);

}  // namespace tenon::backend::cpu
