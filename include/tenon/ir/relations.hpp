// Carrying an invariant through one run, or a relation through two, to the first node that breaks it.
#pragma once

#include <functional>
#include <optional>

#include "tenon/ir/execution.hpp"

namespace tenon::ir {

struct Failure {
    NodeId node;
    std::string op;     ///< Such as "sum".
    std::string label;  ///< Such as "node 1 ('sum')".
};

struct Report {
    std::optional<Failure> first_failure;

    bool holds() const { return !first_failure; }
};

/// What `eval_rel` finds. A result may be related although an earlier node is not.
struct ResultReport : Report {
    struct Result {
        Array left;
        Array right;
        bool related;
    };

    std::vector<Result> results;  ///< In return order.
};

/// Each sees its runs just after a node: that node's value, all earlier ones, and the flags so far.
using Invariant = std::function<bool(const Execution&)>;
using RunRelation = std::function<bool(const Execution&, const Execution&)>;
/// Sees the two values of one node.
using ValueRelation = std::function<bool(const Array&, const Array&)>;

/// Steps the run until the invariant breaks.
Report run_induction(Execution run, const Invariant& invariant);

/// Steps both runs until the relation breaks. Their interpreters, arguments and stored values may differ; it fails
/// unless their graphs have the same operations, wiring and shapes.
Report run_rel(Execution left, Execution right, const RunRelation& relation);

/// The same for a relation on values. Both runs go on to their end, and their results are compared too.
ResultReport eval_rel(Execution left, Execution right, const ValueRelation& relation);

/// The relation |left - right| <= absolute + relative |right| on every element, decided exactly. NaN is near nothing,
/// and an infinity only itself.
struct Within {
    double absolute;
    double relative;

    bool operator()(const Array& left, const Array& right) const;
    bool operator()(const Execution& left, const Execution& right) const {
        return (*this)(left.value(), right.value());
    }
};

/// Fails unless both tolerances are finite and not negative.
Within within(double absolute, double relative = 0);

}  // namespace tenon::ir
