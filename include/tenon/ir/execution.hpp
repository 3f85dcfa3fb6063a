// Running an untyped graph node by node.
#pragma once

#include "tenon/ir/arithmetic.hpp"

namespace tenon::ir {

/// The arithmetic that each element type is computed in, and the order of sums.
struct Semantics {
    struct Choice {
        DType dtype;
        const Arithmetic* arithmetic;
    };

    Policy policy = Policy::reference();
    const Arithmetic* reals = nullptr;  ///< If not null, that of every real type.
    std::vector<Choice> family{};       ///< The first that matches counts. After it come the library's own types.
};

/// A run in progress. Arguments and stored values are converted to their nodes' arithmetics.
class Execution {
public:
    /// An operation that its arithmetic lacks is refused here, by node.
    Execution(std::shared_ptr<const Program> graph, const Semantics& semantics, std::span<const Array> arguments);

    bool done() const { return values_.size() == program_->nodes.size(); }
    /// Computes the next node. A failure names it.
    void step();
    /// Computes all that are left.
    Execution& finish();

    const Program& program() const { return *program_; }
    /// The values so far, in graph order.
    const std::vector<Array>& values() const { return values_; }
    /// The node that was computed last, and its value.
    NodeId node() const;
    const Array& value() const { return values_[node()]; }
    /// Those of all conversions so far, merged: casts, arguments and stored values.
    const Flags& flags() const { return flags_; }
    /// The graph's results, in return order, once it is done.
    std::vector<Array> results() const;

private:
    /// How one node is computed.
    struct Step {
        const Arithmetic* arithmetic;
        Arithmetic::Kernel kernel = nullptr;
        Array argument{};
    };

    Step prepare(const Node& node, const Semantics& semantics) const;
    Array compute(const Node& node, const Step& step);
    Array convert(const Array& from, const Arithmetic& to);

    std::shared_ptr<const Program> program_;
    Policy policy_;
    std::vector<Step> steps_;
    std::vector<Array> values_;
    Flags flags_;
};

/// The value of every node. Real nodes are computed in `reals`, to which arguments and stored values are converted.
/// An operation that the arithmetic lacks is refused, by node, before anything runs.
std::vector<Array> evaluate(const Program& program, const Arithmetic& reals, const Policy& policy,
                            std::span<const Array> arguments);

}  // namespace tenon::ir
