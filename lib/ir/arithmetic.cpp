// The reference kernels of the hardware's floating types, compiled once.
#include "tenon/ir/arithmetic.hpp"

namespace tenon::ir {

template const Arithmetic& arithmetic<float>();
template const Arithmetic& arithmetic<double>();

void detail::run_cast(const Op& op, const Policy& /*policy*/, const Operands& at) {
    const auto cast = op.as<prim::Cast>();
    soft::convert(cast.from, at.in[0], cast.to, at.out, at.out_dims->size());
}

}  // namespace tenon::ir
