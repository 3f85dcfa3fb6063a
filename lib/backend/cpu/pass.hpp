// A fused chain of elementwise operations, run over tiles that stay in the first-level cache.
#pragma once

#include <optional>

#include "backend/cpu/schedule.hpp"

namespace tenon::backend::cpu {

/// One value of a chain: loaded from memory, computed from earlier terms, or with neither, the matrix product that
/// heads the chain.
struct Term {
    std::optional<View> load{};
    MapKernel kernel = nullptr;
    std::vector<std::size_t> operands{};
    std::optional<View> store{};  ///< Row-major, unless the term is a load.
};

/// Part of one matrix of a pass.
struct Region {
    std::size_t matrix;
    std::size_t first_row;
    std::size_t rows;
    std::size_t first_column;
    std::size_t columns;
};

/// Sees its values as matrices: axes before `row_axis` count the matrices, and those from `column_axis` the columns.
class Pass {
public:
    /// Every view must have one stride for the rows and one for the columns.
    Pass(const Kernels& kernels, const std::vector<Term>& terms, std::size_t row_axis, std::size_t column_axis);

    /// Where the head of the chain is to be written: its buffer if it is stored, or else `spare`.
    Tile head(const Frame& frame, const Region& region, const Tile& spare) const;

    void run(const Frame& frame, const Region& region, const Tile& head = {}) const;

    /// Adds its buffers, its scratch space and the cost of `elements` to `step`.
    void charge(Step& step, std::size_t elements) const;
    bool can_overwrite(BufferId read, BufferId written) const;

    /// The elements in a tile.
    static constexpr std::size_t tile_elements = 1024;

private:
    /// A place that instructions read or write: memory if it has a view, or else a tile of scratch space.
    struct Slot {
        std::optional<View> view;
        std::size_t row_stride = 0;
        std::size_t column_stride = 0;
        std::size_t scratch_offset = 0;
        bool written = false;
    };
    struct Instruction {
        MapKernel kernel;
        TileIndices slots;
    };

    std::uint16_t memory_slot(const View& view, bool written);
    std::uint16_t scratch_slot(std::vector<std::uint16_t>& free);
    Tile locate(const Frame& frame, const Slot& slot, const Region& region) const;
    std::size_t table_bytes() const { return round_up(2 * slots_.size() * sizeof(Tile), line_bytes); }

    const Kernels* kernels_;
    std::size_t row_axis_;
    std::size_t column_axis_;
    std::vector<Slot> slots_;
    std::vector<Instruction> instructions_;
    std::optional<std::uint16_t> head_;
    std::size_t scratch_bytes_ = 0;
    std::size_t tile_columns_ = tile_elements;
};

/// A chain without a head, as a step.
std::unique_ptr<Step> map_step(const Kernels& kernels, const Dims& dims, const std::vector<Term>& terms);

}  // namespace tenon::backend::cpu
