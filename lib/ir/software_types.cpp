// The reference kernels of the common software types, compiled once.
#include "tenon/ir/software_types.hpp"

namespace tenon::ir {

template const Arithmetic& arithmetic<Binary16>();
template const Arithmetic& arithmetic<BFloat16>();
template const Arithmetic& arithmetic<Binary32>();
template const Arithmetic& arithmetic<Binary128>();
template const Arithmetic& arithmetic<Rational>();

const Arithmetic* library_arithmetic(DType dtype) {
    for (const Arithmetic* table : {&arithmetic<Binary16>(), &arithmetic<BFloat16>(), &arithmetic<Binary32>(),
                                    &arithmetic<Binary128>(), &arithmetic<Rational>()}) {
        if (table->dtype == dtype) return table;
    }
    return builtin_arithmetic(dtype);
}

}  // namespace tenon::ir
