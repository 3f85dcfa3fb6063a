// The reference interpreter: node by node, in any arithmetic.
#pragma once

#include "tenon/ir/arithmetic.hpp"
#include "tenon/ir/graph.hpp"

namespace tenon::ir {

/// The value of every node. Real nodes are computed in `reals`, to which arguments and stored values are converted.
/// An operation that the arithmetic lacks is refused, by node, before anything runs.
std::vector<Array> evaluate(const Program& program, const Arithmetic& reals, const Policy& policy,
                            std::span<const Array> arguments);

/// Runs graphs with `Scalar` in place of their real element types.
template <Real Scalar>
class Interpreter {
    template <class X>
    using Computed = std::conditional_t<Real<typename X::value_type>, TensorOf<Scalar, typename X::shape>, X>;

public:
    /// With a profile's policy it gives the bits of that profile's Plans.
    constexpr Interpreter(const Policy& policy = Policy::reference()) : policy_{policy} {}

    /// The graph's results. An argument has the graph's element type or `Scalar`.
    template <class Out, class... In, AnyTensor... Args>
        requires((std::same_as<Args, In> || std::same_as<Args, Computed<In>>) && ...)
    auto eval(const Graph<Out(In...)>& graph, const Args&... args) const {
        const std::vector<Array> values =
            evaluate(graph.program(), arithmetic<Scalar>(), policy_, std::vector<Array>{args.array()...});
        std::vector<Array> results;
        for (const NodeId id : graph.program().outputs) results.push_back(values[id]);
        using Result = typename tenon::detail::Results<Out>::template Map<Computed>;
        return tenon::detail::Results<Result>::from(std::span<const Array>{results});
    }

private:
    Policy policy_;
};

}  // namespace tenon::ir
