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

/// An elementwise chain is a list of instructions for a machine with one accumulator, which is a strip of this many
/// vectors. They lie along a row or down a column of vectors. What is left over runs in a strip whose halves overlap,
/// in half a strip, or one vector at a time.
inline constexpr std::size_t strip_vectors = 8;

/// A matrix that an instruction reads or writes, from the address in a numbered slot. Strides count bytes.
struct Access {
    std::size_t slot = 0;
    std::size_t row_stride = 0;
    std::size_t column_stride = 0;
    std::array<std::size_t, 2> steps{};  ///< Between the vectors of a strip: along a row, and down a column.
};

/// The code of an instruction for a strip along a row, for one down a column, for half of either, and for one vector.
/// Only the kernels know its type.
using Opcode = std::array<void (*)(), 4>;

struct Instruction {
    Opcode opcode;
    std::array<Access, 2> operands{};
};

/// A function's opcodes. The first index says which operand is the accumulator. Bit i of the second is set if the
/// i-th of the others is constant along a row.
using Opcodes = std::array<std::array<Opcode, 4>, 3>;

struct ChainKernels {
    const Opcodes* functions;    ///< In the order of `prim::Functions`, and then of `Compounds`.
    std::array<Opcode, 2> load;  ///< The second is for a value that is constant along a row.
    Opcode store;
    Opcode spill;   ///< Stores whole vectors.
    Opcode finish;  ///< Stores, and ends the program.
    /// If it `may_repeat` elements, the last vector of a row overlaps the one before.
    void (*run)(const Instruction* program, std::byte* const* slots, std::size_t rows, std::size_t columns,
                bool may_repeat);
};

/// Rows that lie `stride` elements apart, and the second operand of the reductions that have one.
struct Folded {
    const std::byte* first;
    const std::byte* second;
    std::size_t stride;
};

/// Folds the rows of `in` into one, or each row into one element.
using ReduceKernel = void (*)(std::byte* out, const Folded& in, std::size_t rows, std::size_t columns);

/// The orders are those of `Policy::checked_cpu()`.
struct Reducer {
    ReduceKernel down_columns;           ///< In the order `across`.
    ReduceKernel down_columns_in_lanes;  ///< In the order `along`.
    ReduceKernel down_columns_in_order;  ///< In one left fold.
    ReduceKernel along_rows;             ///< In the order `along`.
};

/// The rows in the widest register tile of the matrix product. Narrower ones have up to `most_product_rows`.
inline constexpr std::size_t product_rows = 6;
inline constexpr std::size_t most_product_rows = 8;

/// The right operand of a product: panels of `Kernels::panel` columns, whose rows can be read as whole vectors.
struct Panels {
    const std::byte* data;
    std::size_t row_stride;
    std::size_t panel_stride;
};

/// Where the rows and terms of a product lie, if not at even strides: a(i, t) is at `a_rows[i] + a_terms[t]`, and
/// row i of c at `c_rows[i]`. A null list leaves the rows of c, or the terms, to the stride.
struct Offsets {
    const std::size_t* a_rows = nullptr;
    const std::size_t* a_terms = nullptr;
    const std::size_t* c_rows = nullptr;
};

/// c [m, n] = a [m, k] b [k, n], fused. The terms are added in blocks, and the blocks onto what c holds if `adds`.
struct Product {
    Tile c;
    Tile a;
    Panels b;
    std::size_t m;
    std::size_t n;
    std::size_t k;
    std::size_t block = Policy::checked_cpu().across.block;
    bool adds = false;
    Offsets offsets{};
    const std::byte* bias = nullptr;  ///< A row that is added last. Products of one row take none.
};

using ProductKernel = void (*)(const Product& product);
using MoveKernel = void (*)(const Tile& to, const Tile& from, std::size_t rows, std::size_t columns);

struct Kernels {
    std::size_t element_bytes;
    std::size_t lanes;
    std::size_t panel;  ///< The columns in the widest register tile of the matrix product.

    const ChainKernels& (*chain)();
    MoveKernel copy;
    MoveKernel accumulate;  ///< to += from.
    Reducer sum;
    Reducer amax;
    Reducer dot;                      ///< The sum of rounded products. The second operand lies as the first does.
    ReduceKernel squared_deviations;  ///< Their sum along each row, from a second operand with one element a row.

    ProductKernel product;
    /// The same bits for one row, a finite b and the default blocks. It skips the terms whose a is zero.
    ProductKernel sparse_product;
    /// For one row, and a b of at least a vector's rows and columns that is stored as [n, k], with its `row_stride`.
    ProductKernel transposed_product;
    /// Each column has an a of its own: a(i, t) for column j lies j elements on. The rows of a are listed, and so are
    /// its terms if there are several.
    ProductKernel lanewise_product;
};

struct Target {
    const char* name;
    Kernels binary32;
    Kernels binary64;
};

/// The target of this name, or the best one for an empty name. Fails if this processor lacks it.
const Target& find_target(std::string_view name);

}  // namespace tenon::backend::cpu
