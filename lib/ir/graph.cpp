// The checked cast from an untyped graph to a typed one.
#include "tenon/ir/graph.hpp"

#include <fmt/core.h>

namespace tenon::detail {

std::shared_ptr<const Program> checked(Program program, const std::vector<Type>& inputs,
                                       const std::vector<Type>& outputs) {
    ir::validate(program);
    const auto require = [&](const std::vector<NodeId>& ids, const std::vector<Type>& types, std::string_view what) {
        if (ids.size() != types.size())
            fail(fmt::format("the graph has {} {}s, but {} are expected", ids.size(), what, types.size()));
        for (std::size_t i = 0; i < ids.size(); ++i) {
            require_type(program.nodes[ids[i]].type, types[i], fmt::format("the graph's {} {}", what, i));
        }
    };
    require(program.inputs, inputs, "input");
    require(program.outputs, outputs, "output");
    return std::make_shared<const Program>(std::move(program));
}

}  // namespace tenon::detail
