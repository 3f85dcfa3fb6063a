// A fused chain of elementwise operations, as a program for the machine of simd/chain.hpp.
#pragma once

#include <optional>
#include <span>

#include "backend/cpu/schedule.hpp"

namespace tenon::backend::cpu {

/// One value of a chain: loaded from memory, computed from earlier terms, or with neither, the matrix product that
/// heads the chain. The views of a chain have their axes in the order in which it runs.
struct Term {
    std::optional<View> load{};
    std::optional<std::size_t> function{};  ///< Its place in `prim::Functions`.
    std::vector<std::size_t> operands{};
    std::optional<View> store{};  ///< Row-major.
};

/// A chain that sees its values as matrices: axes before `row_axis` count the matrices, and those from `column_axis`
/// the columns. Each view has one stride for the rows, and 1 or 0 for the columns.
struct Terms {
    Dims dims;
    std::size_t row_axis = 0;
    std::size_t column_axis = 0;
    std::vector<Term> list{};

    std::size_t rows() const { return dims.size(row_axis, column_axis); }
    std::size_t columns() const { return dims.size(column_axis); }
};

/// The same chain, with `Compounds` in place of the pairs of terms that they stand for.
std::vector<Term> with_compounds(std::vector<Term> terms);

/// If the head of a chain serves only to have one row added to each of its own, returns that row. The head then stands
/// for the sum.
std::optional<View> take_bias(Terms& terms);

/// Part of one matrix of a pass.
struct Region {
    std::size_t matrix;
    std::size_t first_row;
    std::size_t rows;
    std::size_t first_column;
    std::size_t columns;
};

class Pass {
public:
    /// A head that is not stored has rows `head_stride` apart.
    Pass(const Kernels& kernels, const Terms& terms, std::size_t head_stride = 0);

    /// Where the head of the chain is to be written: its buffer if it is stored, or else `spare`.
    Tile head(const Frame& frame, const Region& region, std::byte* spare) const {
        if (!head_is_stored_) return {spare, head_stride_, 1};
        return {locate(frame, memory_.front(), region), columns_, 1};
    }

    void run(const Frame& frame, const Region& region, std::byte* head = nullptr) const;

    /// Adds its buffers, its scratch space and its cost to `step`, whose units go through the first `axes`.
    void charge(Step& step, std::size_t axes) const;
    bool can_overwrite(BufferId read, BufferId written) const;

private:
    /// A value in memory. Strides count bytes.
    struct Memory {
        BufferId buffer;
        std::size_t offset;
        std::size_t row_stride;
        std::size_t column_stride;
        std::size_t slot;
        bool written;
        std::size_t first_use;  ///< Of the instructions.
        std::size_t last_use;
        View view;
    };

    Access matrix_access(std::size_t row_stride, std::size_t column_stride);
    Access memory_access(const View& view, bool written, std::size_t column_axis);
    Access spill_access(std::vector<Access>& free);
    void append(const Opcode& opcode, std::span<const Access> operands);

    std::byte* locate(const Frame& frame, const Memory& memory, const Region& region) const {
        const std::size_t offset =
            region.matrix == 0 ? memory.offset : memory.view.layout.locate(region.matrix, row_axis_) * bytes_;
        return frame.buffers[memory.buffer] + offset + region.first_row * memory.row_stride +
               region.first_column * memory.column_stride;
    }

    const ChainKernels* chain_;
    std::size_t bytes_;  ///< Of an element.
    std::size_t vector_bytes_;
    std::size_t row_axis_;
    std::size_t columns_;
    std::size_t elements_;
    std::size_t head_stride_;
    bool head_is_stored_ = false;
    bool flat_ = true;  ///< Whether each row follows on from the one before.

    std::size_t slots_ = 0;  ///< A head has the first.
    std::vector<Memory> memory_;
    std::vector<std::size_t> spills_;  ///< Their slots.
    std::vector<Instruction> program_;
};

/// A chain without a head, as a step. It chooses the rows and columns itself.
std::unique_ptr<Step> map_step(const Kernels& kernels, Terms terms);

}  // namespace tenon::backend::cpu
