// Validation, printing and rewriting of untyped graphs.
#pragma once

#include "tenon/graph/value.hpp"

namespace tenon::ir {

/// Fails, naming the node, unless parents come first and every type is the one that its shape rule gives.
void validate(const Program& program);

/// One line a node, such as "%3 = matmul(transposed) %0 %1 : float32[8]", and then the results.
std::string to_text(const Program& program);

/// Records `program` in `builder`, with `arguments` for its inputs, and returns its results.
std::vector<Value> call(const Program& program, const Builder& builder, std::span<const Value> arguments);

/// The same for `size` samples at once. An argument with one more axis than its input holds a sample at each
/// leading index; the others are shared. Every result has the leading axis.
std::vector<Value> call_batched(const Program& program, const Builder& builder, std::span<const Value> arguments,
                                std::size_t size);

/// The graph that takes and returns `size` samples at once.
Program batch(const Program& program, std::size_t size);

/// The same results, bit for bit, without aliases, detaches and repeated nodes. It is for execution alone:
/// derivatives and bounds may differ.
Program simplify(const Program& program);

}  // namespace tenon::ir
