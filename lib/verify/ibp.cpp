// Compiling and running the graph of interval bounds.
#include "tenon/verify/ibp.hpp"

#include "ops/discrete.hpp"
#include "tenon/scalar/environment.hpp"
#include "verify/enclosure.hpp"

namespace tenon::verify {
namespace {

/// From (lower, upper, weights) to (lower, upper, guards...). It lists the node of each guard in `guarded`.
Program bound_graph(const Program& program, const IntervalPlan::Options& options, std::vector<NodeId>& guarded) {
    if (program.inputs.size() != 1 || program.outputs.size() != 1)
        fail("interval bounds take a graph with one input and one output");
    const StandardArithmetic standard;
    const Builder builder;
    const Type input{dtype_of<float>, program.nodes[program.inputs[0]].type.dims};
    const Value lower = builder.input(input);
    const Value upper = builder.input(input);
    Enclosure enclosure{program, builder, std::array{source_bound(lower, upper)}};

    const NodeId output = program.outputs[0];
    bound::Bound result = bound::as_interval(enclosure[output]);
    if (options.combinations > 0) {
        result = enclosure.combine(
            output, builder.input({dtype_of<float>, {options.combinations, program.nodes[output].type.dims.size()}}));
    }
    std::vector<Value> results{result.lower, result.upper};
    for (const Guard& guard : enclosure.guards()) {
        guarded.push_back(guard.node);
        results.push_back(guard.value);
    }
    const Program bounds = builder.finish(results);
    return options.regions == 0 ? bounds : ir::batch(bounds, options.regions);
}

}  // namespace

IntervalPlan::IntervalPlan(const Program& program, const Options& options)
    : program_{program},
      leading_{options.regions == 0 ? Dims{} : Dims{options.regions}},
      combinations_{options.combinations},
      executable_{bound_graph(program, options, guarded_), options.backend} {}

Ends IntervalPlan::operator()(const Ends& region, const Array& weights) {
    require_region(region, leading_ + program_.nodes[program_.inputs[0]].type.dims);
    if (combinations_ > 0) {
        const Dims dims = leading_ + Dims{combinations_, program_.nodes[program_.outputs[0]].type.dims.size()};
        require_type(weights.type(), {dtype_of<float>, dims}, "the matrix of combinations");
    }
    const std::array inputs{region.lower.block().get(), region.upper.block().get(), weights.block().get()};
    const std::span<const Array> results = executable_.run(std::span{inputs}.first(combinations_ > 0 ? 3 : 2));
    for (std::size_t i = 0; i < guarded_.size(); ++i)
        require_finite(program_, guarded_[i], results[2 + i].data<float>(), leading_.size());
    return {results[0], results[1]};
}

}  // namespace tenon::verify
