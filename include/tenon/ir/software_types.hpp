// The software types whose reference kernels the library holds. Those of any other are compiled where it is used.
#pragma once

#include "tenon/ir/arithmetic.hpp"
#include "tenon/scalar/binary.hpp"
#include "tenon/scalar/rational.hpp"

namespace tenon::ir {

extern template const Arithmetic& arithmetic<Binary16>();
extern template const Arithmetic& arithmetic<BFloat16>();
extern template const Arithmetic& arithmetic<Binary32>();
extern template const Arithmetic& arithmetic<Binary128>();
extern template const Arithmetic& arithmetic<Rational>();

/// That of a built-in type or of one of the above, or null.
const Arithmetic* library_arithmetic(DType dtype);

}  // namespace tenon::ir
