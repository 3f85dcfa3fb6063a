// The interpreter's walk.
#include "tenon/ir/execution.hpp"

#include <fmt/core.h>

#include "ir/rewrite.hpp"
#include "tenon/ir/software_types.hpp"

namespace tenon::ir {
namespace {

const Arithmetic* arithmetic_for(DType dtype, const Semantics& semantics) {
    if (dtype.is_real() && semantics.reals != nullptr) return semantics.reals;
    const auto found = std::ranges::find(semantics.family, dtype, &Semantics::Choice::dtype);
    return found != semantics.family.end() ? found->arithmetic : library_arithmetic(dtype);
}

bool is_custom(DType dtype) { return dtype.kind == DType::Kind::custom; }
bool is_builtin(DType dtype) { return builtin_arithmetic(dtype) != nullptr; }

bool converts(const Arithmetic& from, const Arithmetic& to) {
    if (from.dtype == to.dtype) return true;
    if (is_custom(from.dtype)) return from.to_builtin != nullptr && is_builtin(to.dtype);
    if (is_custom(to.dtype)) return is_builtin(from.dtype);
    return from.dtype.kind != DType::Kind::interval || to.dtype.kind == DType::Kind::interval;
}

}  // namespace

Execution::Execution(std::shared_ptr<const Program> graph, const Semantics& semantics, std::span<const Array> arguments)
    : program_{std::move(graph)}, policy_{semantics.policy} {
    const Program& program = *program_;
    for (const Node& node : program.nodes) steps_.push_back(prepare(node, semantics));
    if (arguments.size() != program.inputs.size())
        fail(fmt::format("the graph takes {} arguments, not {}", program.inputs.size(), arguments.size()));
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        const NodeId id = program.inputs[i];
        if (const Type& wanted = program.nodes[id].type; arguments[i].dims() != wanted.dims)
            require_type(arguments[i].type(), wanted, fmt::format("argument {}", i));
        steps_[id].argument = arguments[i];
    }
    values_.reserve(steps_.size());
}

Execution::Step Execution::prepare(const Node& node, const Semantics& semantics) const {
    const auto refuse = [&](const std::string& why) { fail(program_->label(steps_.size()) + why); };
    Step step{arithmetic_for(node.type.dtype, semantics)};
    if (step.arithmetic == nullptr)
        refuse(" is " + to_string(node.type.dtype) + ", which is not in the interpreter's family of types");
    if (node.is_source()) return step;

    const Arithmetic& operand = *steps_[node.parents[0]].arithmetic;
    if (node.op.is<prim::Cast>()) {
        if (!converts(operand, *step.arithmetic))
            refuse(" cannot convert " + to_string(operand.dtype) + " to " + to_string(step.arithmetic->dtype));
        return step;
    }
    step.kernel = operand.kernel(node.op.is<prim::Argmax>() ? prim::Argmax{{}, operand.dtype} : node.op);
    if (step.kernel == nullptr) refuse(" cannot be computed in " + to_string(operand.dtype));
    return step;
}

Array Execution::convert(const Array& from, const Arithmetic& to) {
    if (from.dtype() == to.dtype || is_custom(to.dtype)) return to.convert(from);
    auto block = to.allocate(from.size());
    soft::convert(from.dtype(), from.block().get(), to.dtype, block.get(), from.size(), Rounding::nearest_even,
                  &flags_);
    return {{to.dtype, from.dims()}, std::move(block)};
}

Array Execution::compute(const Node& node, const Step& step) {
    const Arithmetic& own = *step.arithmetic;
    if (node.is_source()) return convert(node.has_value() ? node.value : step.argument, own);
    if (node.op.is<prim::Cast>()) {
        const Array& x = values_[node.parents[0]];
        const bool exported = is_custom(x.dtype()) && x.dtype() != own.dtype;
        return exported ? steps_[node.parents[0]].arithmetic->to_builtin(x, own.dtype) : convert(x, own);
    }
    auto block = own.allocate(node.type.dims.size());
    Operands operands{block.get(), &node.type.dims, {}, {}};
    for (std::size_t i = 0; i < node.parents.size(); ++i) {
        operands.in[i] = values_[node.parents[i]].block().get();
        operands.in_dims[i] = &values_[node.parents[i]].dims();
    }
    step.kernel(node.op, policy_, operands);
    return {{own.dtype, node.type.dims}, std::move(block)};
}

void Execution::step() {
    if (done()) fail("the run has ended");
    const StandardArithmetic standard;
    const NodeId id = values_.size();
    try {
        values_.push_back(compute(program_->nodes[id], steps_[id]));
    } catch (const Error& error) {
        fail(program_->label(id) + ": " + error.what());
    }
}

Execution& Execution::finish() {
    while (!done()) step();
    return *this;
}

NodeId Execution::node() const {
    if (values_.empty()) fail("the run has computed no node yet");
    return values_.size() - 1;
}

std::vector<Array> Execution::results() const {
    if (!done()) fail("the run has not ended");
    return pick(values_, program_->outputs);
}

std::vector<Array> evaluate(const Program& program, const Arithmetic& reals, const Policy& policy,
                            std::span<const Array> arguments) {
    const std::shared_ptr<const Program> borrowed{std::shared_ptr<void>{}, &program};
    return Execution{borrowed, {policy, &reals}, arguments}.finish().values();
}

}  // namespace tenon::ir
