// The steps that are not purely elementwise. Their results have at least one element.
#pragma once

#include "backend/cpu/pass.hpp"
#include "tenon/ir/arithmetic.hpp"

namespace tenon::backend::cpu {

/// Packs the panel that starts at `column` of a matrix [k, n].
void pack_panel(const Kernels& kernels, std::byte* packed, const Tile& from, std::size_t k, std::size_t n,
                std::size_t column);

/// The size of the right operand [batch..., k, n] of a product once it is packed, and the step that packs it.
std::size_t packed_bytes(const Kernels& kernels, const Dims& right);
std::unique_ptr<Step> pack_step(const Kernels& kernels, const View& right, BufferId packed);

/// `left` [batch..., m, k] times packed matrices of `columns`, as the head of the chain `terms`, whose rows are the
/// axes of its values from the end of the batch axes up to `column_axis`.
std::unique_ptr<Step> product_step(const Kernels& kernels, const View& left, BufferId packed, std::size_t columns,
                                   const std::vector<Term>& terms, std::size_t column_axis, std::size_t threads);

/// A convolution of row-major operands. The weight form writes each group transposed, as [in taps, out].
std::unique_ptr<Step> conv_step(const Kernels& kernels, const prim::Conv& conv, const View& a, const View& b,
                                BufferId out, std::size_t threads);

/// Folds the middle axis of a row-major [outer, count, inner].
std::unique_ptr<Step> reduce_step(const Kernels& kernels, const Reducer& reducer, const View& in, BufferId out);

/// One node on its reference kernel. Operands are row-major. If it treats the first `free_axes` axes of its one
/// operand as a batch, threads share them.
struct Operand {
    View view;
    std::size_t element_bytes;
};
std::unique_ptr<Step> reference_step(const Op& op, ir::Arithmetic::Kernel kernel, const Policy& policy,
                                     std::vector<Operand> in, const View& out, std::size_t free_axes);

/// Copies bytes from one buffer to the start of another.
std::unique_ptr<Step> bytes_step(BufferId from, std::size_t offset, BufferId to, std::size_t bytes);

}  // namespace tenon::backend::cpu
