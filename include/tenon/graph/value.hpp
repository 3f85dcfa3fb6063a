// A graph under construction, and the untyped handle to one of its nodes.
#pragma once

#include <span>

#include "tenon/graph/program.hpp"

namespace tenon {

class Value;

/// Appends nodes to one graph. Copies refer to the same graph. Not for use by two threads at once.
class Builder {
public:
    Builder();
    // Out of line, because tracing code is mostly these, and builds are shorter so.
    Builder(const Builder&);
    Builder(Builder&&) noexcept;
    Builder& operator=(const Builder&);
    Builder& operator=(Builder&&) noexcept;
    ~Builder();

    Value input(const Type& type, std::string name = {}) const;
    Value parameter(std::string name, const Array& value) const;
    Value constant(const Array& value) const;
    /// A constant of any element type: at rank 0, or from its elements in row-major order.
    Value number(double value, DType dtype) const;
    Value numbers(DType dtype, const Array& binary64) const;

    /// Appends a node as it is. `dyn::apply` is the way in that applies the shape rule.
    Value append(Node node) const;
    Value operator[](NodeId id) const;
    const Node& node(NodeId id) const;

    /// Fails unless `value` is of this graph.
    void require_own(const Value& value) const;

    /// Ends the graph. The program has every input, and those other nodes that the outputs depend on.
    Program finish(std::span<const Value> outputs) const;

    friend bool operator==(const Builder&, const Builder&) = default;

private:
    friend class Value;
    struct State;
    explicit Builder(std::nullptr_t) {}

    std::shared_ptr<State> state_;
};

/// A node of a graph under construction. Derivative, batching and bound rules are written on these, with the
/// elementwise operators and functions, and with those of namespace `dyn`.
class Value {
public:
    /// No node. Rules use it for a derivative that is zero.
    Value() : builder_{nullptr} {}
    explicit operator bool() const { return builder_.state_ != nullptr; }

    const Builder& builder() const { return builder_; }
    NodeId id() const { return id_; }
    const Node& node() const { return builder_.node(id_); }
    const Type& type() const { return node().type; }
    const Dims& dims() const { return type().dims; }
    DType dtype() const { return type().dtype; }
    std::size_t rank() const { return dims().rank; }

    /// Fails unless it has this type.
    void require(const Type& wanted) const;

    /// Whether both are the same node.
    bool is(const Value& other) const { return builder_ == other.builder_ && id_ == other.id_; }

private:
    friend class Builder;
    Value(Builder builder, NodeId id) : builder_{std::move(builder)}, id_{id} {}

    Builder builder_;
    NodeId id_ = 0;
};

}  // namespace tenon
