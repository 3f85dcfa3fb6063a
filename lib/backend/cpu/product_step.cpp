// Cutting a matrix product and its packing into units.
#include "backend/cpu/steps.hpp"

namespace tenon::backend::cpu {
namespace {

/// The columns that a thread reads at a time should stay in the second-level cache, and its results in the first.
constexpr std::size_t panel_budget = std::size_t{448} << 10;
constexpr std::size_t result_budget = std::size_t{16} << 10;

/// A whole number of register tiles and of strips.
constexpr std::size_t row_grain = 24;

/// Up to this many rows share a block that is packed on the way.
constexpr std::size_t few_rows = 128;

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
    if (right.panel_stride == 0 && right.batch_axes() == 0) blocks = std::max(blocks, divide_up(panels, 4));
    if (blocks > 1 || rows < row_grain * threads || (right.panel_stride == 0 && rows <= few_rows))
        blocks = std::min(panels, round_up(blocks, threads));
    return divide_up(panels, blocks);
}

std::size_t cycles_of(const Kernels& kernels, const Right& right, std::size_t rows) {
    return (std::max(rows, product_rows / 2) + (right.panel_stride == 0 ? 6 : 0)) *
           round_up(right.columns(), kernels.lanes) * right.terms() / 16;
}

/// Its units are the rows of all matrices, for one block of columns after another.
class ProductStep : public Step {
public:
    ProductStep(const Kernels& kernels, Left left, const Right& right, Terms terms, std::size_t threads)
        : kernels_{&kernels},
          multiply_{left.sparse     ? kernels.sparse_product
                    : left.lanewise ? kernels.lanewise_product
                                    : kernels.product},
          left_{std::move(left)},
          right_{right},
          rows_{terms.rows()},
          all_rows_{terms.dims.size(0, terms.column_axis)},
          panels_{block_panels(kernels, right, all_rows_,
                               cycles_of(kernels, right, all_rows_) < parallel_cycles ? 1 : threads)},
          width_{std::min(panels_ * kernels.panel, right.columns())},
          bias_{rows_ > 1 ? take_bias(terms) : std::nullopt},
          pass_{kernels, terms, width_} {
        const std::size_t bytes = kernels.element_bytes;
        const std::size_t blocks = divide_up(right.columns(), width_);
        const bool listed = !left_.rows.empty();
        grain = rows_ < all_rows_ && rows_ <= 4 * row_grain ? rows_
                : width_ > 3 * kernels.lanes                ? product_rows
                                                            : most_product_rows;
        const bool packs = right.panel_stride == 0;
        if (packs && (blocks >= threads || rows_ < all_rows_)) grain = rows_;
        block_units_ = blocks == 1 ? all_rows_ : round_up(all_rows_, grain);
        units = blocks * block_units_;
        reads = {left_.view.use(blocks > 1 ? 0 : left_.batch_axes + (listed ? 0 : 1)),
                 right.view.use(blocks > 1 ? 0 : right.batch_axes())};
        if (bias_) reads.push_back({bias_->buffer});
        pass_.charge(*this, blocks > 1 ? 0 : terms.column_axis);
        cycles += cycles_of(kernels, right, all_rows_);

        // The deeper the product, the more rows should share each block of the right operand.
        const std::size_t budget = result_budget * std::clamp<std::size_t>(right.terms() / 64, 1, 4);
        height_ = std::min(rows_, std::max<std::size_t>(budget / (row_grain * width_ * bytes), 1) * row_grain);
        if (packs) {
            height_ = rows_;
            packed_at_ = scratch_bytes;
            scratch_bytes += std::min(Product{}.block, right.terms()) * kernels.panel * bytes;
        }
        spare_at_ = scratch_bytes;
        scratch_bytes += round_up(height_ * width_ * bytes, line_bytes);
        shape_ = {{}, {}, {}, 0, 0, right.terms()};
        if (listed) shape_.offsets.a_terms = left_.terms.data();
        if (listed) return;
        row_stride_ = left_.view.layout.strides[left_.batch_axes];
        term_stride_ = left_.view.layout.strides[left_.batch_axes + 1];
        // Terms that lie far apart fall into few sets of the cache, and the processor does not fetch them ahead.
        if (row_stride_ != 1 || term_stride_ * bytes < 512 || width_ < kernels.panel || rows_ < row_grain) return;
        gathered_at_ = scratch_bytes;
        scratch_bytes += Product{}.block * height_ * bytes;
    }

    void run(const Frame& frame, std::size_t first, std::size_t last) const override {
        if (last - first == units && units == rows_ && rows_ <= height_ && width_ == right_.columns())
            return run(frame, {0, 0, rows_, 0, width_}, 0);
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
        return read != left_.view.buffer && read != right_.view.buffer && (!bias_ || read != bias_->buffer) &&
               pass_.can_overwrite(read, written);
    }

private:
    void run(const Frame& frame, const Region& region, std::size_t panel) const {
        const std::size_t bytes = kernels_->element_bytes;
        const std::size_t position = left_.view.layout.locate(region.matrix, left_.batch_axes) +
                                     region.first_row * row_stride_ + (left_.lanewise ? region.first_column : 0);
        Product product = shape_;
        product.c = pass_.head(frame, region, frame.scratch + spare_at_);
        product.a = {frame.buffers[left_.view.buffer] + position * bytes, row_stride_, term_stride_};
        product.b = right_.at(frame, bytes, region.matrix, 0, panel);
        product.m = region.rows;
        product.n = region.columns;
        if (bias_) product.bias = frame.buffers[bias_->buffer] + (bias_->layout.offset + region.first_column) * bytes;
        if (!left_.rows.empty()) product.offsets.a_rows = left_.rows.data() + region.first_row;
        if (right_.panel_stride == 0 && rows_ == 1 && product.b.row_stride == 1 &&
            std::min(product.n, product.k) >= kernels_->lanes) {
            const std::size_t stride = right_.view.layout.strides.back();
            product.b = {product.b.data + region.first_column * stride * bytes, stride, 0};
            kernels_->transposed_product(product);
        } else if (gathered_at_ || right_.panel_stride == 0) {
            multiply_in_blocks(frame, product, region.first_column);
        } else {
            multiply_(product);
        }
        pass_.run(frame, region, product.c.data);
    }

    /// Copies each block of terms first, of whichever operands need it.
    [[gnu::noinline]] void multiply_in_blocks(const Frame& frame, const Product& whole,
                                              std::size_t first_column) const {
        const std::size_t bytes = kernels_->element_bytes;
        Product part = whole;
        for (std::size_t term = 0; term < whole.k; term += whole.block) {
            part.k = std::min(whole.block, whole.k - term);
            part.adds = term > 0;
            part.bias = term + part.k == whole.k ? whole.bias : nullptr;
            part.a.data = whole.a.data + term * term_stride_ * bytes;
            part.b.data = whole.b.data + term * whole.b.row_stride * bytes;
            if (gathered_at_) {
                kernels_->copy({frame.scratch + *gathered_at_, whole.m, 1}, {part.a.data, term_stride_, 1}, part.k,
                               whole.m);
                part.a = {frame.scratch + *gathered_at_, 1, whole.m};
            }
            right_.panel_stride == 0 ? pack_and_multiply(frame, part, first_column) : kernels_->product(part);
        }
    }

    void pack_and_multiply(const Frame& frame, const Product& block, std::size_t first_column) const {
        const std::size_t bytes = kernels_->element_bytes;
        const std::size_t stride = right_.view.layout.strides.back();
        Product part = block;
        for (std::size_t column = 0; column < block.n; column += kernels_->panel) {
            part.n = std::min(kernels_->panel, block.n - column);
            part.c.data = block.c.data + column * bytes;
            if (block.bias != nullptr) part.bias = block.bias + column * bytes;
            const Tile packed{frame.scratch + packed_at_, (part.n + kernels_->lanes - 1) & ~(kernels_->lanes - 1), 1};
            part.b = {packed.data, packed.row_stride, 0};
            std::byte* from = const_cast<std::byte*>(block.b.data) + (first_column + column) * stride * bytes;
            kernels_->copy(packed, {from, block.b.row_stride, stride}, block.k, part.n);
            kernels_->product(part);
        }
    }

    const Kernels* kernels_;
    ProductKernel multiply_;
    Left left_;
    Right right_;
    std::size_t rows_;  ///< Of one matrix.
    std::size_t all_rows_;
    std::size_t panels_;  ///< Of one block of columns.
    std::size_t width_;
    std::optional<View> bias_;
    Pass pass_;
    Product shape_{};  ///< What all its products share.
    std::size_t block_units_ = 0;
    std::size_t height_ = 0;  ///< The most rows between two runs of the pass.
    std::size_t row_stride_ = 0;
    std::size_t term_stride_ = 0;
    std::size_t spare_at_ = 0;
    std::size_t packed_at_ = 0;
    std::optional<std::size_t> gathered_at_;
};

}  // namespace

bool visits_once(std::size_t rows) { return rows <= few_rows; }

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
