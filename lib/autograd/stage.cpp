// Running a derivative once, on the interpreter or on a Plan.
#include "tenon/autograd/stage.hpp"

#include "tenon/backend/executable.hpp"

namespace tenon::autograd::detail {
namespace {

/// Below this many scalar operations, the interpreter is done before a Plan is compiled.
constexpr std::size_t work_worth_compiling = 100'000;

std::size_t work_of(const Program& program, const Node& node) {
    if (node.is_source()) return 0;
    const auto terms = prim::All::visit<std::size_t>(node.op, [&]<class P>(const P& primitive) -> std::size_t {
        if constexpr (prim::Bilinear<P>) {
            return primitive.terms(program.nodes[node.parents[0]].type.dims, program.nodes[node.parents[1]].type.dims);
        } else {
            return 1;
        }
    });
    return terms * node.type.dims.size();
}

}  // namespace

bool is_worth_compiling(const Program& program) {
    std::size_t work = 0;
    for (const Node& node : program.nodes) {
        if (node.type.dtype.is_real() && node.type.dtype.kind != DType::Kind::hardware_float) return false;
        work += work_of(program, node);
    }
    return work >= work_worth_compiling;
}

std::vector<Array> run_once(const Program& program, const ir::Arithmetic& own, std::span<const Array> arguments) {
    if (!is_worth_compiling(program)) {
        const ir::Semantics semantics{.policy = Policy::checked_cpu(), .family = {{own.dtype, &own}}};
        return ir::Execution{std::make_shared<Program>(ir::simplify(program)), semantics, arguments}.finish().results();
    }
    std::vector<const void*> addresses;
    for (const Array& argument : arguments) addresses.push_back(argument.block().get());
    backend::Executable executable{program};
    const std::span<const Array> results = executable.run(addresses);
    return {results.begin(), results.end()};
}

}  // namespace tenon::autograd::detail
