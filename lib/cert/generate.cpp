// Deriving the rows. The bound rules run on the reference interpreter, so no Plan has to be trusted.
#include "cert/digest.hpp"
#include "tenon/cert/check.hpp"
#include "tenon/ir/interpreter.hpp"
#include "verify/enclosure.hpp"

namespace tenon::cert {

using verify::largest;

Certificate generate(const Program& program, std::span<const verify::Ends> regions, const backend::Profile& profile) {
    const StandardArithmetic standard;
    ir::validate(program);
    if (regions.size() != program.inputs.size()) fail("a certificate takes one region for each input");
    const Builder builder;
    std::vector<bound::Bound> inputs;
    for (std::size_t i = 0; i < regions.size(); ++i) {
        verify::require_region(regions[i], program.nodes[program.inputs[i]].type.dims);
        inputs.push_back(verify::source_bound(builder.constant(regions[i].lower), builder.constant(regions[i].upper)));
    }
    const verify::Enclosure enclosure{program, builder, inputs, profile.policy};

    std::vector<Value> wanted;
    for (NodeId id = 0; id < program.nodes.size(); ++id) {
        const bound::Bound& bound = enclosure[id];
        wanted.insert(wanted.end(), {-largest(-bound.lower), largest(bound.upper), largest(bound.error)});
    }
    for (const verify::Guard& guard : enclosure.guards()) wanted.push_back(guard.value);
    const Program rules = ir::simplify(builder.finish(wanted));
    const std::vector<Array> values = ir::evaluate(rules, ir::arithmetic<float>(), Policy::reference(), {});
    const auto number = [&](std::size_t i) {
        return *ir::arithmetic<float>().convert(values[rules.outputs[i]]).data<float>();
    };

    for (std::size_t i = 3 * program.nodes.size(); const verify::Guard& guard : enclosure.guards()) {
        const float value = number(i++);
        verify::require_finite(program, guard.node, &value, 1);
    }
    Certificate certificate{
        rules_version, std::string{profile.name}, digests_of(program, regions), {}, backend::audit(program, profile)};
    for (NodeId id = 0; id < program.nodes.size(); ++id) {
        const Node& node = program.nodes[id];
        const std::array row{number(3 * id), number(3 * id + 1), number(3 * id + 2)};
        verify::require_finite(program, id, row.data(), row.size());
        certificate.ranges.push_back({id, dyn::describe(node.op), to_string(node.type), {row[0], row[1]}, row[2]});
    }
    return certificate;
}

}  // namespace tenon::cert
