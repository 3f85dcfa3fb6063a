// The steps that are not purely elementwise. Their results have at least one element.
#pragma once

#include "backend/cpu/pass.hpp"
#include "tenon/ir/arithmetic.hpp"

namespace tenon::backend::cpu {

/// The size of the right operand [batch..., k, n] of a product once it is packed, and the step that packs it.
std::size_t packed_bytes(const Kernels& kernels, const Dims& right);
std::unique_ptr<Step> pack_step(const Kernels& kernels, const View& right, BufferId packed);

/// `left` [batch..., m, k] times packed matrices of `columns`, as the head of the chain `terms`, whose rows are the
/// axes of its values from the end of the batch axes up to `column_axis`.
std::unique_ptr<Step> product_step(const Kernels& kernels, const View& left, BufferId packed, std::size_t columns,
                                   const std::vector<Term>& terms, std::size_t column_axis, std::size_t threads);

/// Folds the middle axis of a row-major [outer, count, inner].
std::unique_ptr<Step> reduce_step(const Kernels& kernels, const Reducer& reducer, const View& in, BufferId out);

/// One node on its reference kernel. Operands are row-major.
struct Operand {
    View view;
    std::size_t element_bytes;
};
std::unique_ptr<Step> reference_step(const Op& op, ir::Arithmetic::Kernel kernel, const Policy& policy,
                                     std::vector<Operand> in, const View& out);

/// Copies bytes from one buffer to the start of another.
std::unique_ptr<Step> bytes_step(BufferId from, std::size_t offset, BufferId to, std::size_t bytes);

}  // namespace tenon::backend::cpu
