// The reference interpreter: node by node, in any arithmetic.
#pragma once

#include "tenon/ir/graph.hpp"
#include "tenon/ir/relations.hpp"
#include "tenon/ops/convert.hpp"

namespace tenon::ir {

/// Each node in its own element type. A member `T` adds a type that occurs only inside a graph and whose kernels the
/// library does not hold. A member `As<From, To>` computes the nodes of one real type in another.
template <class... Members>
struct Family {};
template <Real From, Real To>
struct As {};

namespace detail {

template <class T>
struct Member : Member<As<T, T>> {};
template <class From, class To>
struct Member<As<From, To>> {
    using Declared = From;
    using Computed = To;
};

/// The type that stands for `T` under a scalar type or a family, and the `Semantics` of that choice.
template <class Scalars>
struct Chosen {
    static_assert(Real<Scalars>, "an interpreter takes a real element type or an ir::Family");

    template <class T>
    using For = std::conditional_t<Real<T>, Scalars, T>;

    template <class... Signature>
    static Semantics semantics(const Policy& policy) {
        return {policy, &arithmetic<Scalars>()};
    }
};

template <class T, class... Members>
struct Lookup : std::type_identity<T> {};
template <class T, class First, class... Rest>
struct Lookup<T, First, Rest...>
    : std::conditional_t<std::same_as<T, typename Member<First>::Declared>,
                         std::type_identity<typename Member<First>::Computed>, Lookup<T, Rest...>> {};

template <class... Members>
struct Chosen<Family<Members...>> {
    template <class T>
    using For = typename Lookup<T, Members...>::type;

    template <class... Signature>
    static Semantics semantics(const Policy& policy) {
        Semantics result{policy};
        (add<typename Member<Members>::Declared>(result), ...);
        (add_all(result, static_cast<Signature*>(nullptr)), ...);
        return result;
    }

private:
    template <class T>
    static void add(Semantics& to) {
        if constexpr (Real<T>) to.family.push_back({dtype_of<T>, &arithmetic<For<T>>()});
    }
    template <AnyTensor X>
    static void add_all(Semantics& to, X* /*tensor*/) {
        add<typename X::value_type>(to);
    }
    template <class... Xs>
    static void add_all(Semantics& to, std::tuple<Xs...>* /*tensors*/) {
        (add<typename Xs::value_type>(to), ...);
    }
};

}  // namespace detail

/// A finished run.
template <class Result>
struct Run {
    Result result;
    std::vector<Array> values;  ///< Of every node.
    Flags flags;
};

/// Runs graphs with one real type in place of all their real types, or under a `Family`.
template <class Scalars = Family<>>
class Interpreter {
    template <class X>
    using Computed =
        TensorOf<typename detail::Chosen<Scalars>::template For<typename X::value_type>, typename X::shape>;

public:
    /// With a profile's policy it gives the bits of that profile's Plans.
    constexpr Interpreter(const Policy& policy = Policy::reference()) : policy_{policy} {}

    /// A run that has computed no node yet. An argument has the graph's element type or the one that stands for it.
    template <class Out, class... In, AnyTensor... Args>
        requires((std::same_as<Args, In> || std::same_as<Args, Computed<In>>) && ...)
    Execution start(const Graph<Out(In...)>& graph, const Args&... args) const {
        return {graph.shared_program(), detail::Chosen<Scalars>::template semantics<Out, In...>(policy_),
                std::vector<Array>{args.array()...}};
    }

    /// The graph's results, with every node's value and the flags.
    template <class Out, class... In, AnyTensor... Args>
        requires((std::same_as<Args, In> || std::same_as<Args, Computed<In>>) && ...)
    auto run(const Graph<Out(In...)>& graph, const Args&... args) const {
        using Result = typename tenon::detail::Results<Out>::template Map<Computed>;
        Execution execution = start(graph, args...);
        const std::vector<Array> results = execution.finish().results();
        return Run<Result>{tenon::detail::Results<Result>::from(std::span{results}), execution.values(),
                           execution.flags()};
    }

    /// The results alone.
    template <class Out, class... In, AnyTensor... Args>
        requires((std::same_as<Args, In> || std::same_as<Args, Computed<In>>) && ...)
    auto eval(const Graph<Out(In...)>& graph, const Args&... args) const {
        return run(graph, args...).result;
    }

private:
    Policy policy_;
};

/// The forms of "tenon/ir/relations.hpp" for one graph and one list of arguments.
template <class Scalars, class Signature, AnyTensor... Args>
Report run_induction(const Interpreter<Scalars>& interpreter, const Graph<Signature>& graph, const Invariant& invariant,
                     const Args&... args) {
    return run_induction(interpreter.start(graph, args...), invariant);
}

template <class Left, class Right, class Signature, AnyTensor... Args>
Report run_rel(const Interpreter<Left>& left, const Interpreter<Right>& right, const Graph<Signature>& graph,
               const RunRelation& relation, const Args&... args) {
    return run_rel(left.start(graph, args...), right.start(graph, args...), relation);
}

template <class Left, class Right, class Signature, AnyTensor... Args>
ResultReport eval_rel(const Interpreter<Left>& left, const Interpreter<Right>& right, const Graph<Signature>& graph,
                      const ValueRelation& relation, const Args&... args) {
    return eval_rel(left.start(graph, args...), right.start(graph, args...), relation);
}

}  // namespace tenon::ir
