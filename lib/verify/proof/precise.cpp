// Running the interpreter on intervals.
#include "verify/proof/precise.hpp"

#include <cmath>

#include "tenon/ir/execution.hpp"
#include "tenon/scalar/interval.hpp"

namespace tenon::verify {
namespace {

using Wide = Interval<double>;

/// An interval operation ignores the members at which it is undefined.
void require_defined(const Node& node, const std::vector<Array>& values) {
    if (!node.op.is<prim::Sqrt, prim::Log, prim::Inv, prim::Div>()) return;
    const Array& operand = values[node.parents.back()];
    if (operand.dtype() != dtype_of<Wide>) return;
    for (const Wide& x : std::span{operand.data<Wide>(), operand.size()}) {
        const bool defined =
            x.lower() > 0 || (node.op.is<prim::Sqrt>() ? x.lower() == 0 : !node.op.is<prim::Log>() && x.upper() < 0);
        if (!defined) fail("an operand may leave its domain");
    }
}

}  // namespace

EndsOf precise_ends(const Program& program, std::span<const float> lower, std::span<const float> upper,
                    const std::atomic<bool>* stop) {
    const Array box = Array::build<Wide>(program.nodes[program.inputs[0]].type.dims, [&](Wide* out) {
        for (std::size_t i = 0; i < lower.size(); ++i) out[i] = {lower[i], upper[i]};
    });
    Array outputs;
    try {
        ir::Execution execution{
            std::make_shared<Program>(program), {.reals = &ir::arithmetic<Wide>()}, std::array{box}};
        while (!execution.done() && (stop == nullptr || !*stop)) {
            execution.step();
            require_defined(program.nodes[execution.node()], execution.values());
        }
        if (execution.done()) outputs = execution.results()[0];
    } catch (const Error&) {
        outputs = {};
    }
    return [box, outputs](const Term& term) -> std::pair<double, double> {
        if (term.output && !outputs.block()) return {NAN, NAN};
        const Wide& x = (term.output ? outputs : box).data<Wide>()[term.index];
        return {x.lower(), x.upper()};
    };
}

}  // namespace tenon::verify
