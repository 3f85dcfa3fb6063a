// A Plan or the interpreter, behind one call.
#include "train/engine.hpp"

#include <fmt/core.h>

#include "ir/constant_part.hpp"
#include "tenon/ir/execution.hpp"
#include "tenon/ir/software_types.hpp"
#include "train/memory.hpp"
#include "train/shared_engine.hpp"

namespace tenon::train {
namespace {

template <class T>
std::shared_ptr<const T> borrow(const T* pointer) {
    return {std::shared_ptr<void>{}, pointer};
}

}  // namespace

Execution execution_of(const Options& options) {
    return options.arithmetic == Arithmetic::ieee ? Execution::eager : options.execution;
}

Engine::Engine(Program program, const Options& options, std::span<const backend::Update> updates,
               const std::optional<Batch>& batch)
    : program_{std::move(program)}, profile_{options.backend.profile}, arithmetic_{options.arithmetic} {
    const DType dtype = program_.nodes[program_.outputs.back()].type.dtype;
    if (arithmetic_ == Arithmetic::ieee && dtype == dtype_of<double>)
        fail("ieee arithmetic is binary32, but the model is " + to_string(dtype));
    if (batch) shared_ = SharedEngine::make(program_, *batch, options, updates);
    if (!shared_ && execution_of(options) == Execution::graph) plan_.emplace(program_, options.backend, updates);
}

std::vector<Array> Engine::values(std::span<const void* const> inputs, Arithmetic arithmetic) const {
    std::vector<Array> arguments;
    for (const NodeId id : program_.inputs)
        arguments.emplace_back(program_.nodes[id].type, borrow(inputs[arguments.size()]));
    ir::Semantics semantics{profile_.policy};
    if (arithmetic == Arithmetic::ieee) semantics.family = {{dtype_of<float>, &ir::arithmetic<Binary32>()}};
    return ir::Execution{borrow(&program_), semantics, arguments}.finish().values();
}

void Engine::run_otherwise(std::span<const void* const> inputs, std::span<void* const> outputs) const {
    if (shared_) return shared_->run(inputs, outputs);
    const std::vector<Array> all = values(inputs, arithmetic_);
    for (std::size_t i = 0; i < outputs.size(); ++i) {
        const NodeId id = program_.outputs[i];
        const Array result = ir::builtin_arithmetic(program_.nodes[id].type.dtype)->convert(all[id]);
        std::memmove(outputs[i], address(result), bytes_in(result.type()));
    }
}

std::string Engine::culprit(std::span<const void* const> inputs) const {
    const std::vector<Array> all = values(inputs, Arithmetic::native);
    // An infinite constant, such as a mask, is meant.
    const std::vector<bool> varies = ir::varying(program_);
    std::vector<bool> suspect(all.size());
    for (const NodeId id : program_.outputs) suspect[id] = true;
    std::string first;
    for (NodeId id = all.size(); id-- > 0;) {
        if (!suspect[id] || !varies[id] || is_finite(ir::arithmetic<double>().convert(all[id]))) continue;
        const Node& node = program_.nodes[id];
        for (const NodeId parent : node.parents) suspect[parent] = true;
        first = fmt::format("the first value that is not finite is {}, {}",
                            node.name.empty() ? program_.label(id) : "'" + node.name + "'", to_string(node.type));
    }
    return first;
}

std::string Engine::summary() const {
    if (shared_) return shared_->summary();
    if (plan_) return plan_->summary();
    return fmt::format("{} in the interpreter, in {} arithmetic: {} nodes", profile_.name,
                       arithmetic_ == Arithmetic::ieee ? "software" : "native", program_.nodes.size());
}

}  // namespace tenon::train
