// The untyped graph: a vector of nodes in which parents come first.
#pragma once

#include <cstring>
#include <string_view>
#include <vector>

#include "tenon/tensor/array.hpp"

namespace tenon {

using NodeId = std::size_t;

/// A struct with a `name`, whose data members are the operation's attributes and are compared as bytes.
template <class P>
concept Operator =
    requires { std::string_view{P::name}; } && (std::is_empty_v<P> || std::has_unique_object_representations_v<P>);

/// Any operator, with its type erased.
class Op {
public:
    template <Operator P>
    Op(const P& op)
        : kind_{P::name},
          name_{P::name},
          bytes_(reinterpret_cast<const char*>(&op), std::is_empty_v<P> ? 0 : sizeof(P)) {
        if constexpr (requires { op.title(); }) name_ = op.title();
    }

    /// The operator's `name`; or its `title()`, if it stands in for another.
    std::string_view name() const { return name_; }
    std::string_view bytes() const { return bytes_; }

    template <Operator... Ps>
    bool is() const {
        return ((kind_ == Ps::name) || ...);
    }

    /// The operator, which must be a `P`.
    template <Operator P>
    P as() const {
        P op{};
        if constexpr (!std::is_empty_v<P>) std::memcpy(static_cast<void*>(&op), bytes_.data(), sizeof(P));
        return op;
    }

    friend bool operator==(const Op&, const Op&) = default;

private:
    std::string_view kind_;
    std::string_view name_;
    std::string bytes_;
};

/// The operators of nodes without parents.
namespace source {

/// An argument of the graph.
struct Input {
    static constexpr std::string_view name = "input";
};
/// A named weight, whose value the graph carries.
struct Parameter {
    static constexpr std::string_view name = "parameter";
};
/// A fixed value. In a type that is not built in, it may be held in float64, to be converted when the graph runs.
struct Constant {
    static constexpr std::string_view name = "constant";
};

}  // namespace source

struct Node {
    Op op;
    std::vector<NodeId> parents;
    Type type;
    std::string name{};  ///< Of a parameter; optional elsewhere.
    Array value{};       ///< Of a parameter or a constant.

    bool has_value() const { return op.is<source::Parameter, source::Constant>(); }
    bool is_source() const { return has_value() || op.is<source::Input>(); }
};

struct Program {
    std::vector<Node> nodes;
    std::vector<NodeId> inputs;   ///< The input nodes, in argument order.
    std::vector<NodeId> outputs;  ///< Any nodes, in any order, repeats allowed.

    /// Such as "node 4 ('matmul')", for messages.
    std::string label(NodeId id) const;

    /// For each node, how often it is a parent or an output.
    std::vector<std::size_t> use_counts() const;
};

}  // namespace tenon
