// The reference kernels of the built-in types, compiled once.
#include "tenon/ir/arithmetic.hpp"

namespace tenon::ir {

template const Arithmetic& arithmetic<float>();
template const Arithmetic& arithmetic<double>();
template const Arithmetic& arithmetic<int>();

const Arithmetic* builtin_arithmetic(DType dtype) {
    for (const Arithmetic* table : {&arithmetic<float>(), &arithmetic<double>(), &arithmetic<int>()}) {
        if (table->dtype == dtype) return table;
    }
    return nullptr;
}

}  // namespace tenon::ir
