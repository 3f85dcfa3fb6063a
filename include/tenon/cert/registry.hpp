// The contracts that a certificate may use, as an explicit value.
#pragma once

#include <functional>

#include "tenon/ir/graph.hpp"
#include "tenon/ops/bound.hpp"

namespace tenon::cert {

/// How the nodes of one primitive are bounded.
struct Contract {
    /// From the operation and its operands' float32 bounds to the node's; see "tenon/ops/bound.hpp".
    using Rule = std::function<bound::Bound(const Op&, std::span<const bound::Bound>)>;

    std::string key;   ///< The primitive's name; or "source", for inputs, parameters and constants.
    std::string name;  ///< What a certificate's rows call the rule.
    Rule rule{};       ///< If empty, the primitive's own. The checker trusts it.
};

/// A named set of contracts with distinct keys.
class Registry {
public:
    /// Fails if a key repeats, or if a name is empty.
    Registry(std::string name, std::vector<Contract> contracts);

    static Registry empty(std::string name) { return {std::move(name), {}}; }
    /// A contract for each of Tenon's primitives that has an exact meaning.
    static Registry standard();

    /// These contracts and `more`, under a new name.
    Registry extended(std::string name, std::vector<Contract> more) const;

    const std::string& name() const { return name_; }
    const std::vector<Contract>& contracts() const { return contracts_; }
    /// Null if there is none for the node.
    const Contract* find(const Node& node) const;

private:
    std::string name_;
    std::vector<Contract> contracts_;
};

/// Which nodes of a graph a registry has contracts for.
struct Coverage {
    struct Missing {
        NodeId node;
        std::string op;
    };

    std::string registry_name;
    std::size_t nodes = 0;
    std::size_t covered = 0;
    std::vector<Missing> missing{};
};

/// It propagates no bounds, so it says nothing of overflow or domains.
Coverage coverage(const Registry& registry, const Program& program);

template <class Signature>
Coverage coverage(const Registry& registry, const Graph<Signature>& graph) {
    return coverage(registry, graph.program());
}

/// Such as "registry 'standard' covers 2 of 3 nodes; it has no contract for node 2 ('cube')".
std::string to_text(const Coverage& coverage);

}  // namespace tenon::cert
