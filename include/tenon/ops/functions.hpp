// The list of elementwise functions. SIMD kernels and the tests of gradients, bounds and kernels all follow it.
#pragma once

#include "tenon/ops/functions/abs.hpp"
#include "tenon/ops/functions/arithmetic.hpp"
#include "tenon/ops/functions/compare.hpp"
#include "tenon/ops/functions/erf.hpp"
#include "tenon/ops/functions/exp.hpp"
#include "tenon/ops/functions/extrema.hpp"
#include "tenon/ops/functions/inv.hpp"
#include "tenon/ops/functions/log.hpp"
#include "tenon/ops/functions/relu.hpp"
#include "tenon/ops/functions/sigmoid.hpp"
#include "tenon/ops/functions/sin_cos.hpp"
#include "tenon/ops/functions/softplus.hpp"
#include "tenon/ops/functions/sqrt.hpp"
#include "tenon/ops/functions/square.hpp"
#include "tenon/ops/functions/step_down.hpp"
#include "tenon/ops/functions/tanh.hpp"

namespace tenon::prim {

template <Primitive... Ps>
struct List {
    static constexpr std::size_t size = sizeof...(Ps);

    /// This list and more.
    template <Primitive... More>
    using With = List<Ps..., More...>;

    /// Calls `visit(P{})` for each.
    static constexpr void for_each(auto visit) { (visit(Ps{}), ...); }

    /// The place of `op` in the list, or `size`.
    static std::size_t find(const Op& op) {
        std::size_t index = 0;
        (void)((op.is<Ps>() || (++index, false)) || ...);
        return index;
    }

    /// Returns `visit(primitive)`, for the primitive that `op` holds.
    template <class Result>
    static Result visit(const Op& op, auto visit) {
        using Visit = decltype(visit);
        static constexpr Result (*table[])(
            const Op&, Visit&) = {[](const Op& held, Visit& call) -> Result { return call(held.as<Ps>()); }...};
        const std::size_t index = find(op);
        if (index == size) fail("'" + std::string{op.name()} + "' is not a primitive");
        return table[index](op, visit);
    }
};

using Functions = List<Neg, Add, Sub, Mul, Div, Less, Equal, Select, Max, Min, Relu, Abs, Square, Sqrt, Inv, Exp, Log,
                       Sin, Cos, Tanh, Sigmoid, Softplus, Erf, StepDown>;

}  // namespace tenon::prim
