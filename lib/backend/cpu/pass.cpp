// Turning a chain into instructions on tiles, and running them.
#include "backend/cpu/pass.hpp"

#include <algorithm>

namespace tenon::backend::cpu {

Pass::Pass(const Kernels& kernels, const std::vector<Term>& terms, std::size_t row_axis, std::size_t column_axis)
    : kernels_{&kernels}, row_axis_{row_axis}, column_axis_{column_axis} {
    std::vector<std::size_t> last_use(terms.size());
    for (std::size_t i = 0; i < terms.size(); ++i) {
        for (const std::size_t operand : terms[i].operands) last_use[operand] = i;
    }

    std::vector<std::uint16_t> slot_of;
    std::vector<std::uint16_t> free;
    const auto result_slot = [&](const Term& term) {
        return term.store ? memory_slot(*term.store, true) : scratch_slot(free);
    };
    for (std::size_t i = 0; i < terms.size(); ++i) {
        const Term& term = terms[i];
        if (term.load) {
            const std::uint16_t source = memory_slot(*term.load, false);
            const bool strided = slots_[source].column_stride > 1;
            if (strided && slots_[source].row_stride == 1) tile_columns_ = 64;  // square tiles suit a transpose
            slot_of.push_back(strided || term.store ? result_slot(term) : source);
            if (slot_of.back() != source)
                instructions_.push_back({kernels.copy, {slot_of.back(), source, source, source}});
        } else if (term.kernel == nullptr) {
            head_ = result_slot(term);
            slot_of.push_back(*head_);
        } else {
            TileIndices slots{};
            slots.fill(slot_of[term.operands[0]]);
            for (std::size_t j = 0; j < term.operands.size(); ++j) {
                const std::uint16_t slot = slots[j + 1] = slot_of[term.operands[j]];
                const bool spent = last_use[term.operands[j]] == i && !slots_[slot].view;
                if (spent && std::ranges::find(free, slot) == free.end()) free.push_back(slot);
            }
            slot_of.push_back(slots[0] = result_slot(term));
            instructions_.push_back({term.kernel, slots});
        }
    }
}

std::uint16_t Pass::memory_slot(const View& view, bool written) {
    const Layout& layout = view.layout;
    slots_.push_back({view, layout.merged_stride(row_axis_, column_axis_).value(),
                      layout.merged_stride(column_axis_, layout.dims.rank).value(), 0, written});
    return static_cast<std::uint16_t>(slots_.size() - 1);
}

std::uint16_t Pass::scratch_slot(std::vector<std::uint16_t>& free) {
    // The head's slot is not reused: it can point outside this pass's scratch space.
    std::erase(free, head_);
    if (free.empty()) {
        slots_.push_back({.view = {}, .scratch_offset = scratch_bytes_});
        scratch_bytes_ += tile_elements * kernels_->element_bytes + line_bytes;
        return static_cast<std::uint16_t>(slots_.size() - 1);
    }
    const std::uint16_t slot = free.back();
    free.pop_back();
    return slot;
}

Tile Pass::locate(const Frame& frame, const Slot& slot, const Region& region) const {
    const std::size_t position = slot.view->layout.locate(region.matrix, row_axis_) +
                                 region.first_row * slot.row_stride + region.first_column * slot.column_stride;
    return {frame.buffers[slot.view->buffer] + position * kernels_->element_bytes, slot.row_stride, slot.column_stride};
}

Tile Pass::head(const Frame& frame, const Region& region, const Tile& spare) const {
    const Slot& slot = slots_[head_.value()];
    return slot.view ? locate(frame, slot, region) : spare;
}

void Pass::run(const Frame& frame, const Region& region, const Tile& head) const {
    if (instructions_.empty()) return;
    const std::size_t count = slots_.size();
    const std::size_t width = std::min(region.columns, tile_columns_);
    const std::size_t height = region.rows * width <= tile_elements ? region.rows : tile_elements / width;

    // The first table has each slot's tile at the corner of the region, and the second follows the loop.
    Tile* corner = reinterpret_cast<Tile*>(frame.scratch);
    std::byte* space = frame.scratch + table_bytes();
    for (std::size_t i = 0; i < count; ++i) {
        corner[i] =
            slots_[i].view ? locate(frame, slots_[i], region) : Tile{space + slots_[i].scratch_offset, width, 1};
    }
    if (head_) corner[*head_] = head;

    for (std::size_t row = 0; row < region.rows; row += height) {
        for (std::size_t column = 0; column < region.columns; column += width) {
            Tile* tiles = row + column == 0 ? corner : corner + count;
            for (std::size_t i = 0; tiles != corner && i < count; ++i) {
                tiles[i] = corner[i];
                if (slots_[i].view || i == head_) {
                    tiles[i].data +=
                        (row * tiles[i].row_stride + column * tiles[i].column_stride) * kernels_->element_bytes;
                }
            }
            const std::size_t rows = std::min(height, region.rows - row);
            const std::size_t columns = std::min(width, region.columns - column);
            for (const Instruction& instruction : instructions_)
                instruction.kernel(tiles, instruction.slots, rows, columns);
        }
    }
}

void Pass::charge(Step& step, std::size_t elements) const {
    for (const Slot& slot : slots_) {
        if (slot.view) (slot.written ? step.writes : step.reads).push_back(slot.view->buffer);
    }
    step.scratch_bytes += table_bytes() + scratch_bytes_;
    step.cycles += elements * (instructions_.size() + slots_.size()) / 8;
}

bool Pass::can_overwrite(BufferId read, BufferId written) const {
    const auto is = [&](std::uint16_t slot, BufferId buffer) {
        return slots_[slot].view && slots_[slot].view->buffer == buffer;
    };
    bool overwritten = head_ && is(*head_, written);
    for (const Instruction& instruction : instructions_) {
        for (std::size_t i = 1; i < instruction.slots.size(); ++i) {
            if (!is(instruction.slots[i], read)) continue;
            const Layout& from = slots_[instruction.slots[i]].view->layout;
            if (overwritten || !from.is_dense() || from.offset != 0) return false;
        }
        if (is(instruction.slots[0], written)) {
            const Layout& to = slots_[instruction.slots[0]].view->layout;
            if (!to.is_dense() || to.offset != 0) return false;
            overwritten = true;
        }
    }
    return true;
}

namespace {

/// The first axis from which every view steps evenly up to axis `last`.
std::size_t first_merged_axis(const std::vector<Term>& terms, std::size_t last) {
    const auto merges = [&](std::size_t first) {
        return std::ranges::all_of(terms, [&](const Term& term) {
            return (!term.load || term.load->layout.merged_stride(first, last)) &&
                   (!term.store || term.store->layout.merged_stride(first, last));
        });
    };
    std::size_t first = last;
    while (first > 0 && merges(first - 1)) --first;
    return first;
}

class MapStep : public Step {
public:
    MapStep(const Kernels& kernels, const Dims& dims, const std::vector<Term>& terms, std::size_t row_axis,
            std::size_t column_axis)
        : pass_{kernels, terms, row_axis, column_axis},
          matrices_{dims.size(0, row_axis)},
          rows_{dims.size(row_axis, column_axis)},
          columns_{dims.size(column_axis)} {
        pass_.charge(*this, dims.size());
        const std::size_t elements = cycles < parallel_cycles ? dims.size() : 8 * Pass::tile_elements;
        task_columns_ = std::min(columns_, elements);
        task_rows_ = std::min(rows_, round_up(elements / task_columns_, task_columns_ < elements / 2 ? 16 : 1));
        task_matrices_ = std::max<std::size_t>(elements / (rows_ * columns_), 1);
        column_tasks_ = divide_up(columns_, task_columns_);
        row_tasks_ = divide_up(rows_, task_rows_);
        tasks = divide_up(matrices_, task_matrices_) * row_tasks_ * column_tasks_;
    }

    void run(const Frame& frame, std::size_t task) const override {
        const std::size_t column = task == 0 ? 0 : task % column_tasks_ * task_columns_;
        const std::size_t row = task == 0 ? 0 : task / column_tasks_ % row_tasks_ * task_rows_;
        const std::size_t first = task == 0 ? 0 : task / column_tasks_ / row_tasks_ * task_matrices_;
        for (std::size_t matrix = first; matrix < std::min(first + task_matrices_, matrices_); ++matrix) {
            pass_.run(frame, {matrix, row, std::min(task_rows_, rows_ - row), column,
                              std::min(task_columns_, columns_ - column)});
        }
    }

    bool can_overwrite(BufferId read, BufferId written) const override { return pass_.can_overwrite(read, written); }

private:
    Pass pass_;
    std::size_t matrices_;
    std::size_t rows_;
    std::size_t columns_;
    std::size_t task_matrices_;
    std::size_t task_rows_;
    std::size_t task_columns_;
    std::size_t row_tasks_;
    std::size_t column_tasks_;
};

}  // namespace

std::unique_ptr<Step> map_step(const Kernels& kernels, const Dims& dims, const std::vector<Term>& terms) {
    const std::size_t column_axis = first_merged_axis(terms, dims.rank);
    return std::make_unique<MapStep>(kernels, dims, terms, first_merged_axis(terms, column_axis), column_axis);
}

}  // namespace tenon::backend::cpu
