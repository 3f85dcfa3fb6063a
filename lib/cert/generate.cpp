// Deriving the rows. The bound rules run on the reference interpreter, so no Plan has to be trusted.
#include "cert/generate.hpp"

#include "cert/digest.hpp"
#include "cert/sources.hpp"
#include "ops/discrete.hpp"
#include "tenon/cert/check.hpp"
#include "tenon/ir/execution.hpp"
#include "tenon/scalar/binary.hpp"
#include "verify/enclosure.hpp"

namespace tenon::cert {
namespace {

using bound::Bound;

verify::Enclosure enclose(const Program& program, const Builder& builder, const Sources& sources, const Policy& policy,
                          const Registry& registry) {
    const auto assumed = [&](const verify::Ends& range) {
        return verify::source_bound(builder.constant(range.lower), builder.constant(range.upper));
    };
    const auto given = [&](NodeId id, std::span<const Bound> in) -> std::optional<Bound> {
        if (const verify::Ends* range = range_of(sources, id)) return assumed(*range);
        const Contract::Rule& rule = registry.find(program.nodes[id])->rule;
        if (!rule) return std::nullopt;
        std::vector<Bound> operands;
        std::ranges::transform(in, std::back_inserter(operands), bound::as_interval);
        return rule(program.nodes[id].op, operands);
    };
    std::vector<Bound> inputs;
    for (const NodeId id : program.inputs) inputs.push_back(assumed(*range_of(sources, id)));
    return {program, builder, inputs, policy, {}, given};
}

/// The least and the greatest element, or zeros if there is none. Fails, naming the node, unless all are finite.
Range hull(const Program& program, NodeId id, const Array& array) {
    const std::span elements{array.data<float>(), array.size()};
    verify::require_finite(program, id, elements.data(), elements.size());
    Range range = elements.empty() ? Range{} : Range{elements[0], elements[0]};
    for (const float x : elements) range = {std::min(range.lo, x), std::max(range.hi, x)};
    return range;
}

std::vector<Row> rows_of(const Program& program, const Sources& sources, const Policy& policy,
                         const Registry& registry) {
    const Builder builder;
    const verify::Enclosure enclosure = enclose(program, builder, sources, policy, registry);
    std::vector<Value> wanted;
    for (const verify::Guard& guard : enclosure.guards()) wanted.push_back(guard.value);
    const Value no_error = builder.number(0, dtype_of<float>);
    for (NodeId id = 0; id < program.nodes.size(); ++id) {
        const Bound own = bound::as_interval(enclosure[id]);
        wanted.insert(wanted.end(), {own.lower, own.upper, enclosure[id].is_point() ? no_error : own.error});
    }
    const Program rules = ir::simplify(builder.finish(wanted));
    const std::vector<Array> values = ir::evaluate(rules, ir::arithmetic<float>(), Policy::reference(), {});

    auto output = rules.outputs.begin();
    const auto next_hull = [&](NodeId id) { return hull(program, id, values[*output++]); };
    for (const verify::Guard& guard : enclosure.guards()) next_hull(guard.node);
    std::vector<Row> rows;
    for (NodeId id = 0; id < program.nodes.size(); ++id) {
        const Node& node = program.nodes[id];
        const Range range{next_hull(id).lo, next_hull(id).hi};
        // The exact and the computed value both lie in the range, so they differ by at most its width.
        const auto width = static_cast<float>(Binary32::sub(range.hi, range.lo, Rounding::upward));
        rows.push_back({id, dyn::describe(node.op), to_string(node.type), registry.find(node)->name, range,
                        std::min(next_hull(id).hi, width)});
    }
    return rows;
}

}  // namespace

Certificate heading(const Program& program, const Sources& sources, const backend::Profile& profile,
                    const Registry& registry) {
    if (const Coverage covered = coverage(registry, program); !covered.missing.empty()) fail(to_text(covered));
    return {.profile_name = std::string{profile.name},
            .registry_name = registry.name(),
            .digests = digests_of(program, sources),
            .audit = backend::accepted_audit(program, profile)};
}

void derive_rows(Certificate& certificate, const Program& program, const Sources& sources, const Policy& policy,
                 const Registry& registry) {
    const StandardArithmetic standard;
    certificate.ranges = rows_of(program, sources, policy, registry);
    for (const Row& row : certificate.ranges) {
        const Node& node = program.nodes[row.node];
        if (!takes_source(node)) continue;
        const bool exact = node.has_value() && range_of(sources, row.node) == nullptr;
        certificate.sources.push_back({row.node, std::string{node.op.name()}, exact, row.enclosure});
    }
}

Certificate generate(const Program& program, std::span<const Source> sources, const backend::Profile& profile,
                     const Registry& registry) {
    ir::validate(program);
    const Sources assumed = canonical(program, sources);
    Certificate certificate = heading(program, assumed, profile, registry);
    derive_rows(certificate, program, assumed, profile, registry);
    return certificate;
}

}  // namespace tenon::cert
