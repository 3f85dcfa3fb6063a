// The typed graph, and tracing a function into one.
#pragma once

#include <iosfwd>
#include <tuple>

#include "tenon/graph/var.hpp"
#include "tenon/ir/passes.hpp"

namespace tenon {
namespace detail {

/// The results of a graph: one operand, or a `std::tuple` of them.
template <class Out>
struct Results;

template <Operand X>
struct Results<X> {
    template <template <class> class F>
    using Map = F<X>;

    static std::vector<Type> types() { return {X::type}; }
    static std::vector<Value> lift(const Builder& builder, const X& x) { return {tenon::lift(builder, x)}; }
    static X from(std::span<const Array> arrays) { return X::from(arrays[0]); }
    static X from(std::span<const Value> values) { return X{values[0]}; }
};

template <Operand... Xs>
struct Results<std::tuple<Xs...>> {
    template <template <class> class F>
    using Map = std::tuple<F<Xs>...>;

    static std::vector<Type> types() { return {Xs::type...}; }
    static std::vector<Value> lift(const Builder& builder, const std::tuple<Xs...>& xs) {
        return std::apply([&](const Xs&... x) { return std::vector<Value>{tenon::lift(builder, x)...}; }, xs);
    }
    template <class Untyped>
    static std::tuple<Xs...> from(std::span<const Untyped> items) {
        return [&]<std::size_t... I>(std::index_sequence<I...>) {
            return std::tuple<Xs...>{Results<Xs>::from(items.subspan(I))...};
        }(std::index_sequence_for<Xs...>{});
    }
};

template <class X>
using AsTensor = TensorLike<X>;
template <class X>
using AsVar = VarLike<X>;

template <std::size_t Count>
struct Stack {
    template <class X>
    using Of = TensorOf<typename X::value_type, typename X::shape::template Prepend<Count>>;
};

/// Validates `program`, and fails unless it takes and returns exactly these types.
std::shared_ptr<const Program> checked(Program program, const std::vector<Type>& inputs,
                                       const std::vector<Type>& outputs);

}  // namespace detail

/// What a graph returns: a tensor, or a `std::tuple` of tensors.
template <class Out>
concept GraphResult = requires { detail::Results<Out>::types(); };

template <class Signature>
class Graph;

/// An immutable, validated graph from tensors `In...` to `Out`. Copies share it.
template <GraphResult Out, AnyTensor... In>
class Graph<Out(In...)> {
public:
    /// The checked cast from an untyped graph.
    explicit Graph(Program program)
        : program_{detail::checked(std::move(program), {In::type...}, detail::Results<Out>::types())} {}

    const Program& program() const { return *program_; }
    const std::shared_ptr<const Program>& shared_program() const { return program_; }

    /// Calls this graph from a function that is being traced.
    template <Operand... Args>
        requires(std::same_as<TensorLike<Args>, In> && ...) && (AnyVar<Args> || ...)
    auto operator()(const Args&... args) const {
        using Traced = typename detail::Results<Out>::template Map<detail::AsVar>;
        const Builder& builder = builder_of(args...);
        const std::vector<Value> results = ir::call(program(), builder, std::vector<Value>{lift(builder, args)...});
        return detail::Results<Traced>::from(std::span{results});
    }

    template <class Traits>
    friend std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out, const Graph& graph) {
        return out << ir::to_text(graph.program());
    }

private:
    std::shared_ptr<const Program> program_;
};

/// Calls `function` once with a `Var` for each of `In...`, and returns the graph of what it did. It may return a
/// `Var`, a `Tensor` or a `std::tuple` of them.
template <AnyTensor... In, std::invocable<VarLike<In>...> Function>
auto trace(const Function& function) {
    const Builder builder;
    const auto result = std::apply(function, std::tuple{VarLike<In>{builder.input(In::type)}...});
    using Traced = detail::Results<std::remove_const_t<decltype(result)>>;
    using Out = typename Traced::template Map<detail::AsTensor>;
    return Graph<Out(In...)>{builder.finish(Traced::lift(builder, result))};
}

/// The graph that takes and returns `Count` samples at once, along a new leading axis.
template <std::size_t Count, class Out, class... In>
auto batch(const Graph<Out(In...)>& graph) {
    using Stack = detail::Stack<Count>;
    using Stacked = typename detail::Results<Out>::template Map<Stack::template Of>;
    return Graph<Stacked(typename Stack::template Of<In>...)>{ir::batch(graph.program(), Count)};
}

}  // namespace tenon
