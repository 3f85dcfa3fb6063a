// The standard contracts, and looking contracts up.
#include "tenon/cert/registry.hpp"

#include <fmt/core.h>

#include "tenon/ops/primitives.hpp"

namespace tenon::cert {
namespace {

constexpr std::string_view source_key = "source";

template <class P>
constexpr std::string_view rule_name() {
    if (prim::Bilinear<P>) return "sum of products";
    if (P::moves) return "selection";
    if (P::linear) return "sum";
    if (prim::Expanding<P>) return "normalised row";
    if (prim::Converting<P>) return "conversion";
    if (std::same_as<P, prim::Noise>) return "source";
    return requires { P::accuracy; } ? "approximated function" : "interval function";
}

}  // namespace

Registry::Registry(std::string name, std::vector<Contract> contracts)
    : name_{std::move(name)}, contracts_{std::move(contracts)} {
    if (name_.empty()) fail("a registry needs a name");
    for (const Contract& contract : contracts_) {
        const auto refuse = [&](std::string_view why) {
            fail(fmt::format("registry '{}': the contract for '{}' {}", name_, contract.key, why));
        };
        if (std::ranges::count(contracts_, contract.key, &Contract::key) > 1) refuse("is given twice");
        if (contract.key.empty() || contract.name.empty()) refuse("needs a key and a name");
        if (contract.key == source_key && contract.rule) refuse("takes no rule; give the node a cert::Source");
    }
}

Registry Registry::standard() {
    std::vector<Contract> contracts{{std::string{source_key}, "source"}};
    prim::All::for_each([&]<class P>(const P&) {
        // A step to the next number occurs only inside bound rules, and means nothing on reals.
        if (!prim::UserDefined<P> && !std::same_as<P, prim::StepDown>)
            contracts.push_back({std::string{P::name}, std::string{rule_name<P>()}});
    });
    return {"standard", std::move(contracts)};
}

Registry Registry::extended(std::string name, std::vector<Contract> more) const {
    more.insert(more.begin(), contracts_.begin(), contracts_.end());
    return {std::move(name), std::move(more)};
}

const Contract* Registry::find(const Node& node) const {
    const auto found = std::ranges::find(contracts_, node.is_source() ? source_key : node.op.name(), &Contract::key);
    return found != contracts_.end() ? &*found : nullptr;
}

Coverage coverage(const Registry& registry, const Program& program) {
    Coverage report{registry.name(), program.nodes.size()};
    for (NodeId id = 0; id < program.nodes.size(); ++id) {
        const Node& node = program.nodes[id];
        if (registry.find(node) == nullptr) report.missing.push_back({id, std::string{node.op.name()}});
    }
    report.covered = report.nodes - report.missing.size();
    return report;
}

std::string to_text(const Coverage& coverage) {
    constexpr std::size_t most_named = 8;
    std::string text =
        fmt::format("registry '{}' covers {} of {} nodes", coverage.registry_name, coverage.covered, coverage.nodes);
    for (std::size_t i = 0; i < std::min(coverage.missing.size(), most_named); ++i) {
        text += fmt::format("{} node {} ('{}')", i == 0 ? "; it has no contract for" : ",", coverage.missing[i].node,
                            coverage.missing[i].op);
    }
    return coverage.missing.size() > most_named ? text + " and more" : text;
}

}  // namespace tenon::cert
