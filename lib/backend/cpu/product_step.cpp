// Cutting a matrix product and its packing into tasks.
#include "backend/cpu/steps.hpp"

namespace tenon::backend::cpu {
namespace {

/// The packed columns that one task reads should stay in the second-level cache, and its results near the first.
constexpr std::size_t panel_budget = std::size_t{448} << 10;
constexpr std::size_t result_budget = std::size_t{40} << 10;

/// Matrices [batch..., rows, columns] in a buffer.
class Matrices {
public:
    Matrices(const View& view, std::size_t element_bytes)
        : view_{view}, axis_{view.layout.dims.rank - 2}, element_bytes_{element_bytes} {}

    std::size_t batch_axes() const { return axis_; }
    std::size_t count() const { return view_.layout.dims.size(0, axis_); }
    std::size_t rows() const { return view_.layout.dims[axis_]; }
    std::size_t columns() const { return view_.layout.dims[axis_ + 1]; }

    Tile at(const Frame& frame, std::size_t matrix, std::size_t row, std::size_t column) const {
        const Dims& strides = view_.layout.strides;
        const std::size_t position =
            view_.layout.locate(matrix, axis_) + row * strides[axis_] + column * strides[axis_ + 1];
        return {frame.buffers[view_.buffer] + position * element_bytes_, strides[axis_], strides[axis_ + 1]};
    }

private:
    View view_;
    std::size_t axis_;
    std::size_t element_bytes_;
};

class PackStep : public Step {
public:
    PackStep(const Kernels& kernels, const View& right, BufferId packed)
        : kernels_{&kernels},
          right_{right, kernels.element_bytes},
          packed_{packed},
          panels_{divide_up(right_.columns(), kernels.panel)},
          padded_{round_up(right_.columns(), kernels.lanes)} {
        tasks = right_.count() * panels_;
        cycles = right.layout.dims.size() / 2;
        reads = {right.buffer};
        writes = {packed};
    }

    void run(const Frame& frame, std::size_t task) const override {
        const std::size_t matrix = task / panels_;
        std::byte* packed = frame.buffers[packed_] + matrix * padded_ * right_.rows() * kernels_->element_bytes;
        pack_panel(*kernels_, packed, right_.at(frame, matrix, 0, 0), right_.rows(), right_.columns(),
                   task % panels_ * kernels_->panel);
    }

private:
    const Kernels* kernels_;
    Matrices right_;
    BufferId packed_;
    std::size_t panels_;
    std::size_t padded_;
};

class ProductStep : public Step {
public:
    ProductStep(const Kernels& kernels, const View& left, BufferId packed, std::size_t columns,
                const std::vector<Term>& terms, std::size_t column_axis, std::size_t threads)
        : kernels_{&kernels},
          left_{left, kernels.element_bytes},
          packed_{packed},
          columns_{columns},
          padded_{round_up(columns, kernels.lanes)},
          pass_{kernels, terms, left_.batch_axes(), column_axis} {
        reads = {left.buffer, packed};
        pass_.charge(*this, left_.count() * left_.rows() * columns);
        cycles += left_.count() * std::max(left_.rows(), product_rows / 2) * padded_ * left_.columns() / 16;
        cut(cycles < parallel_cycles ? 1 : threads);
        spare_offset_ = scratch_bytes;
        scratch_bytes += task_rows_ * round_up(task_columns_, kernels.lanes) * kernels.element_bytes;
    }

    void run(const Frame& frame, std::size_t task) const override {
        const std::size_t row = task == 0 ? 0 : task % row_tasks_ * task_rows_;
        const std::size_t column = task == 0 ? 0 : task / row_tasks_ % column_tasks_ * task_columns_;
        const Region region{task == 0 ? 0 : task / row_tasks_ / column_tasks_, row,
                            std::min(task_rows_, left_.rows() - row), column,
                            std::min(task_columns_, columns_ - column)};
        const Tile result =
            pass_.head(frame, region, {frame.scratch + spare_offset_, round_up(region.columns, kernels_->lanes), 1});
        const std::size_t offset = (region.matrix * padded_ + column) * left_.columns() * kernels_->element_bytes;
        kernels_->product(result, left_.at(frame, region.matrix, row, 0), frame.buffers[packed_] + offset, region.rows,
                          region.columns, left_.columns(), {});
        pass_.run(frame, region, result);
    }

    bool can_overwrite(BufferId read, BufferId written) const override {
        return read != reads[0] && pass_.can_overwrite(read, written);
    }

private:
    /// Chooses the block of the result that one task computes.
    void cut(std::size_t threads) {
        const std::size_t bytes = kernels_->element_bytes;
        const std::size_t panels = divide_up(columns_, kernels_->panel);
        const std::size_t panel_bytes = std::max<std::size_t>(left_.columns(), 64) * kernels_->panel * bytes;
        std::size_t blocks = divide_up(panels, std::max<std::size_t>(panel_budget / panel_bytes, 1));
        const std::size_t row_tiles = divide_up(left_.rows(), product_rows);
        if (left_.count() * row_tiles < 4 * threads) blocks = std::min(panels, round_up(blocks, threads));
        task_columns_ = std::min(columns_, divide_up(panels, blocks) * kernels_->panel);
        column_tasks_ = divide_up(columns_, task_columns_);

        const std::size_t fitting = std::max<std::size_t>(result_budget / (product_rows * task_columns_ * bytes), 1);
        const std::size_t wanted = threads == 1 ? 1 : divide_up(4 * threads, left_.count() * column_tasks_);
        const std::size_t row_blocks = std::min(row_tiles, std::max(divide_up(row_tiles, fitting), wanted));
        task_rows_ = std::min(left_.rows(), divide_up(row_tiles, row_blocks) * product_rows);
        row_tasks_ = divide_up(left_.rows(), task_rows_);
        tasks = left_.count() * column_tasks_ * row_tasks_;
    }

    const Kernels* kernels_;
    Matrices left_;
    BufferId packed_;
    std::size_t columns_;
    std::size_t padded_;
    Pass pass_;
    std::size_t task_rows_ = 0;
    std::size_t task_columns_ = 0;
    std::size_t row_tasks_ = 0;
    std::size_t column_tasks_ = 0;
    std::size_t spare_offset_ = 0;
};

}  // namespace

void pack_panel(const Kernels& kernels, std::byte* packed, const Tile& from, std::size_t k, std::size_t n,
                std::size_t column) {
    const std::size_t columns = std::min(kernels.panel, n - column);
    const Tile tiles[] = {
        {packed + column * k * kernels.element_bytes, round_up(columns, kernels.lanes), 1},
        {from.data + column * from.column_stride * kernels.element_bytes, from.row_stride, from.column_stride}};
    kernels.copy(tiles, {0, 1}, k, columns);
}

std::size_t packed_bytes(const Kernels& kernels, const Dims& right) {
    return right.size(0, right.rank - 1) * round_up(right.back(), kernels.lanes) * kernels.element_bytes;
}

std::unique_ptr<Step> pack_step(const Kernels& kernels, const View& right, BufferId packed) {
    return std::make_unique<PackStep>(kernels, right, packed);
}

std::unique_ptr<Step> product_step(const Kernels& kernels, const View& left, BufferId packed, std::size_t columns,
                                   const std::vector<Term>& terms, std::size_t column_axis, std::size_t threads) {
    return std::make_unique<ProductStep>(kernels, left, packed, columns, terms, column_axis, threads);
}

}  // namespace tenon::backend::cpu
