// The boxes of a property.
#include "tenon/verify/property.hpp"

#include <fmt/core.h>

#include "tenon/scalar/environment.hpp"
#include "verify/ends.hpp"

namespace tenon::verify {

std::vector<Ends> boxes_of(const Property& property, const Program& program) {
    if (program.inputs.size() != 1) fail("a property is about a graph with one input");
    const Type input{dtype_of<float>, program.nodes[program.inputs[0]].type.dims};
    if (property.inputs != input.dims.size())
        fail(fmt::format("the property declares {} inputs, but the graph has {}", property.inputs, input.dims.size()));
    std::vector<Ends> boxes;
    for (const Region& region : property.regions)
        boxes.push_back({{input, region.box.lower.block()}, {input, region.box.upper.block()}});
    return boxes;
}

Ends hull(const std::vector<Ends>& boxes) {
    if (boxes.empty()) fail("there is no box to take the hull of");
    const StandardArithmetic standard;
    const Type type = boxes[0].lower.type();
    return build_ends(type.dims, [&](float* lower, float* upper) {
        std::copy_n(boxes[0].lower.data<float>(), type.dims.size(), lower);
        std::fill_n(upper, type.dims.size(), -std::numeric_limits<float>::infinity());
        for (const Ends& box : boxes) {
            for (const Array& end : {box.lower, box.upper}) require_type(end.type(), type, "the end of a box");
            for (std::size_t i = 0, size = type.dims.size(); i < size; ++i) {
                lower[i] = std::min(lower[i], box.lower.data<float>()[i]);
                upper[i] = std::max(upper[i], box.upper.data<float>()[i]);
            }
        }
    });
}

}  // namespace tenon::verify
