// The steps that are not purely elementwise. Their results have at least one element.
#pragma once

#include "backend/cpu/pass.hpp"
#include "tenon/ir/arithmetic.hpp"

namespace tenon::backend::cpu {

/// The left operand of a product: matrices that the first `batch_axes` of a view count. Their rows and terms are its
/// last two axes, or else lie at the listed offsets.
struct Left {
    View view;
    std::size_t batch_axes = 0;
    std::vector<std::size_t> rows{};
    std::vector<std::size_t> terms{};
    bool sparse = false;    ///< Whether to use `Kernels::sparse_product`.
    bool lanewise = false;  ///< Or `Kernels::lanewise_product`.
};

/// The right operand: matrices [batch..., k, n]. If the kernel can read them, their panels lie `panel_stride` apart,
/// whatever the view says of the columns. If that is 0, a product step packs one block at a time.
struct Right {
    View view;
    std::size_t panel_stride = 0;

    std::size_t batch_axes() const { return view.layout.dims.rank - 2; }
    std::size_t terms() const { return view.layout.dims[batch_axes()]; }
    std::size_t columns() const { return view.layout.dims.back(); }

    /// One matrix, from a term and a panel on.
    Panels at(const Frame& frame, std::size_t element_bytes, std::size_t matrix, std::size_t term = 0,
              std::size_t panel = 0) const {
        const std::size_t row_stride = view.layout.strides[batch_axes()];
        const std::size_t position =
            view.layout.locate(matrix, batch_axes()) + term * row_stride + panel * panel_stride;
        return {frame.buffers[view.buffer] + position * element_bytes, row_stride, panel_stride};
    }
};

/// Matrices of these lengths once they are packed, in no buffer yet; and the step that packs them.
Right packed_form(const Kernels& kernels, const Dims& right);
std::unique_ptr<Step> pack_step(const Kernels& kernels, const View& from, const Right& to);

/// Whether a product step is done with each block of its right operand after one visit.
bool visits_once(std::size_t rows);

/// A product as the head of a chain.
std::unique_ptr<Step> product_step(const Kernels& kernels, Left left, const Right& right, const Terms& terms,
                                   std::size_t threads);

/// A convolution of one group, or a `depthwise` one, with lanes over the channels of its result. The forward form is a
/// product whose left operand is the windows of the padded images.
Left windows_of(const View& padded, const Window& window, bool depthwise);
/// The transposed form, from filters [taps, out, in]. The result has its channels innermost.
std::unique_ptr<Step> transposed_conv_step(const Kernels& kernels, const Window& window, const View& y,
                                           const Right& filters, const View& x, bool depthwise);
/// The weight form, from y as [batch..., positions, out]. The result has `out` innermost.
std::unique_ptr<Step> weights_conv_step(const Kernels& kernels, const Window& window, const View& padded,
                                        const Right& y, const View& w, std::size_t threads);

/// Any convolution of row-major operands, with lanes over positions. The weight form writes each group transposed,
/// as [in taps, out].
std::unique_ptr<Step> unfolding_conv_step(const Kernels& kernels, const prim::Conv& conv, const View& a, const View& b,
                                          const View& out, std::size_t threads);

/// A copy, or an addition, of one view to part of a buffer.
struct Transfer {
    View from;
    Layout to;
    bool adds = false;
};
/// Makes the transfers in order. All have one rank.
std::unique_ptr<Step> move_step(const Kernels& kernels, std::span<const Transfer> transfers, const View& to);

/// Folds the middle axis of a row-major [outer, count, inner]. A second view is of that shape too, or
/// else has one element for each result.
/// Each `run` of terms gives a result of its own, as [outer, runs, inner].
std::unique_ptr<Step> reduce_step(const Kernels& kernels, ReduceKernel kernel, bool along_rows,
                                  std::span<const View> in, std::size_t run, BufferId out);

/// Checks row-major indices. It writes nothing to `token`, by which the steps that rely on it wait.
std::unique_ptr<Step> check_step(const View& indices, std::size_t length, BufferId token);

/// A gather or a scatter between row-major buffers.
struct Indexing {
    bool scatters;
    View indices;
    BufferId token;
    std::size_t tables;
    std::size_t length;  ///< The rows of a table.
    std::size_t width;   ///< Of a row.
};
std::unique_ptr<Step> index_step(const Kernels& kernels, const Indexing& indexing, const View& from, const View& to,
                                 std::size_t threads);

/// One node on its reference kernel. Views are row-major. An `elementwise` one never fails, and threads share it.
struct Operand {
    View view;
    std::size_t element_bytes;
};
std::unique_ptr<Step> reference_step(const Op& op, ir::Arithmetic::Kernel kernel, const Policy& policy,
                                     std::vector<Operand> in, const Operand& out, bool elementwise);

/// Copies bytes from one buffer to the start of another.
std::unique_ptr<Step> bytes_step(BufferId from, std::size_t offset, BufferId to, std::size_t bytes);

}  // namespace tenon::backend::cpu
