// The reference kernels of the integer types and of bool, compiled once. Their arithmetic wraps.
#include "tenon/ir/arithmetic.hpp"

namespace tenon::ir {

template const Arithmetic& arithmetic<int>();

const Arithmetic* builtin_arithmetic(DType dtype) {
    const Arithmetic* table = nullptr;
    visit_builtin(dtype, [&]<class T>(T /*zero*/) { table = &arithmetic<T>(); });
    return table;
}

}  // namespace tenon::ir
