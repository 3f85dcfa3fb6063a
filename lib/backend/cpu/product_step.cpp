// Cutting a matrix product and its packing into units.
#include "backend/cpu/steps.hpp"

namespace tenon::backend::cpu {
namespace {

/// The columns that a thread reads at a time should stay in the second-level cache, and its results in the first.
constexpr std::size_t panel_budget = std::size_t{448} << 10;
constexpr std::size_t result_budget = std::size_t{16} << 10;

/// A whole number of register tiles and of strips.
constexpr std::size_t row_grain = 24;

/// Its units are the panels of each matrix.
class PackStep : public Step {
public:
    PackStep(const Kernels& kernels, const View& from, const Right& to)
        : kernels_{&kernels}, from_{from}, to_{to}, panels_{divide_up(to.columns(), kernels.panel)} {
        units = from.layout.dims.size(0, to.batch_axes()) * panels_;
        cycles = from.layout.dims.size() / 2;
        reads = {from.use(to.batch_axes())};
        writes = {to.view.use(to.batch_axes())};
    }

    void run(const Frame& frame, std::size_t first, std::size_t last) const override {
        const std::size_t bytes = kernels_->element_bytes;
        const std::size_t axis = to_.batch_axes();
        const Dims& strides = from_.layout.strides;
        for_each_row(first, last, panels_, [&](std::size_t matrix, std::size_t begin, std::size_t end) {
            for (std::size_t panel = begin; panel < end; ++panel) {
                const std::size_t column = panel * kernels_->panel;
                const std::size_t position = from_.layout.locate(matrix, axis) + column * strides[axis + 1];
                const Panels to = to_.at(frame, bytes, matrix, 0, panel);
                kernels_->copy({const_cast<std::byte*>(to.data), to.row_stride, 1},
                               {frame.buffers[from_.buffer] + position * bytes, strides[axis], strides[axis + 1]},
                               to_.terms(), std::min(kernels_->panel, to_.columns() - column));
            }
        });
    }

private:
    const Kernels* kernels_;
    View from_;
    Right to_;
    std::size_t panels_;
};

/// The panels in a block of columns.
std::size_t block_panels(const Kernels& kernels, const Right& right, std::size_t rows, std::size_t threads) {
    const std::size_t panels = divide_up(right.columns(), kernels.panel);
    const std::size_t panel_bytes = std::max<std::size_t>(right.terms(), 64) * kernels.panel * kernels.element_bytes;
    std::size_t blocks = divide_up(panels, std::max<std::size_t>(panel_budget / panel_bytes, 1));
    if (blocks > 1 || rows < row_grain * threads) blocks = std::min(panels, round_up(blocks, threads));
    return divide_up(panels, blocks);
}

std::size_t cycles_of(const Kernels& kernels, const Right& right, std::size_t rows) {
    return std::max(rows, product_rows / 2) * round_up(right.columns(), kernels.lanes) * right.terms() / 16;
}

/// Its units are the rows of all matrices, for one block of columns after another.
class ProductStep : public Step {
public:
    ProductStep(const Kernels& kernels, Left left, const Right& right, const Terms& terms, std::size_t threads)
        : kernels_{&kernels},
          left_{std::move(left)},
          right_{right},
          rows_{terms.rows()},
          all_rows_{terms.dims.size(0, terms.column_axis)},
          panels_{block_panels(kernels, right, all_rows_,
                               cycles_of(kernels, right, all_rows_) < parallel_cycles ? 1 : threads)},
          width_{std::min(panels_ * kernels.panel, right.columns())},
          pass_{kernels, terms, width_} {
        const std::size_t bytes = kernels.element_bytes;
        const std::size_t blocks = divide_up(right.columns(), width_);
        const bool listed = !left_.rows.empty();
        grain = rows_ < all_rows_ && rows_ <= 4 * row_grain ? rows_
                : width_ > 3 * kernels.lanes                ? product_rows
                                                            : most_product_rows;
        block_units_ = blocks == 1 ? all_rows_ : round_up(all_rows_, grain);
        units = blocks * block_units_;
        reads = {left_.view.use(blocks > 1 ? 0 : left_.batch_axes + (listed ? 0 : 1)),
                 right.view.use(blocks > 1 ? 0 : right.batch_axes())};
        pass_.charge(*this, blocks > 1 ? 0 : terms.column_axis);
        cycles += cycles_of(kernels, right, all_rows_);

        // The deeper the product, the more rows should share each block of the right operand.
        const std::size_t budget = result_budget * std::clamp<std::size_t>(right.terms() / 64, 1, 4);
        height_ = std::min(rows_, std::max<std::size_t>(budget / (row_grain * width_ * bytes), 1) * row_grain);
        spare_at_ = scratch_bytes;
        scratch_bytes += round_up(height_ * width_ * bytes, line_bytes);
        if (listed) return;
        row_stride_ = left_.view.layout.strides[left_.batch_axes];
        term_stride_ = left_.view.layout.strides[left_.batch_axes + 1];
        // Terms that lie far apart fall into few sets of the cache, and the processor does not fetch them ahead.
        if (row_stride_ != 1 || term_stride_ * bytes < 512 || width_ < kernels.panel || rows_ < row_grain) return;
        gathered_at_ = scratch_bytes;
        scratch_bytes += Product{}.block * height_ * bytes;
    }

    void run(const Frame& frame, std::size_t first, std::size_t last) const override {
        for_each_row(first, last, block_units_, [&](std::size_t block, std::size_t begin, std::size_t end) {
            const std::size_t columns = std::min(width_, right_.columns() - block * width_);
            for_each_row(
                begin, std::min(end, all_rows_), rows_, [&](std::size_t matrix, std::size_t top, std::size_t bottom) {
                    for (std::size_t rows = 0; top < bottom; top += rows) {
                        rows = bottom - top <= height_ ? bottom - top
                                                       : std::min(height_, round_up((bottom - top) / 2, row_grain));
                        run(frame, {matrix, top, rows, block * width_, columns}, block * panels_);
                    }
                });
        });
    }

    bool can_overwrite(BufferId read, BufferId written) const override {
        return read != left_.view.buffer && read != right_.view.buffer && pass_.can_overwrite(read, written);
    }

private:
    void run(const Frame& frame, const Region& region, std::size_t panel) const {
        const std::size_t bytes = kernels_->element_bytes;
        const std::size_t position =
            left_.view.layout.locate(region.matrix, left_.batch_axes) + region.first_row * row_stride_;
        Product product{pass_.head(frame, region, frame.scratch + spare_at_),
                        {frame.buffers[left_.view.buffer] + position * bytes, row_stride_, term_stride_},
                        right_.at(frame, bytes, region.matrix, 0, panel),
                        region.rows,
                        region.columns,
                        right_.terms()};
        if (!left_.rows.empty()) product.offsets = {left_.rows.data() + region.first_row, left_.terms.data()};
        if (gathered_at_ != 0) {
            gather_and_multiply(frame, product);
        } else {
            (left_.sparse ? kernels_->sparse_product : kernels_->product)(product);
        }
        pass_.run(frame, region, product.c.data);
    }

    /// Copies each block of terms of the left operand together first.
    void gather_and_multiply(const Frame& frame, const Product& whole) const {
        Product part = whole;
        part.a = {frame.scratch + gathered_at_, 1, whole.m};
        for (std::size_t term = 0; term < whole.k; term += whole.block) {
            part.k = std::min(whole.block, whole.k - term);
            part.b.data = whole.b.data + term * whole.b.row_stride * kernels_->element_bytes;
            part.adds = term > 0;
            kernels_->copy({part.a.data, whole.m, 1},
                           {whole.a.data + term * term_stride_ * kernels_->element_bytes, term_stride_, 1}, part.k,
                           whole.m);
            kernels_->product(part);
        }
    }

    const Kernels* kernels_;
    Left left_;
    Right right_;
    std::size_t rows_;  ///< Of one matrix.
    std::size_t all_rows_;
    std::size_t panels_;  ///< Of one block of columns.
    std::size_t width_;
    Pass pass_;
    std::size_t block_units_ = 0;
    std::size_t height_ = 0;  ///< The most rows between two runs of the pass.
    std::size_t row_stride_ = 0;
    std::size_t term_stride_ = 0;
    std::size_t spare_at_ = 0;
    std::size_t gathered_at_ = 0;
};

}  // namespace

Right packed_form(const Kernels& kernels, const Dims& right) {
    const std::size_t axis = right.rank - 2;
    const std::size_t width = std::min(round_up(right.back(), kernels.lanes), kernels.panel);
    const Dims panels = right.sub(0, axis) + Dims{divide_up(right.back(), width) * right[axis], width};
    return {{0, panels.size(), {right, Layout::dense(panels).strides}}, right[axis] * width};
}

std::unique_ptr<Step> pack_step(const Kernels& kernels, const View& from, const Right& to) {
    return std::make_unique<PackStep>(kernels, from, to);
}

std::unique_ptr<Step> product_step(const Kernels& kernels, Left left, const Right& right, const Terms& terms,
                                   std::size_t threads) {
    return std::make_unique<ProductStep>(kernels, std::move(left), right, terms, threads);
}

}  // namespace tenon::backend::cpu
