// The way from a typed transform to an untyped one, and back.
#pragma once

#include "tenon/autograd/calculus.hpp"
#include "tenon/ir/interpreter.hpp"

namespace tenon::autograd {

/// An operand that has derivatives.
template <class X>
concept RealOperand = Operand<X> && Real<typename X::value_type>;

/// A tensor or a variable with the element type and shape of `X`.
template <class V, class X>
concept Like = Operand<V> && std::same_as<TensorLike<V>, TensorLike<X>>;

/// An `nn::Model`.
template <class M>
concept Stateful = requires(const M& model) {
    model.state().arrays();
    requires std::constructible_from<typename M::Traced, decltype(model.net()), const Value*>;
};

/// Where a derivative is taken: at an operand, or at the state of a model.
template <class P>
concept Point = RealOperand<P> || Stateful<P>;

namespace detail {

/// Whether it runs on a Plan, rather than on the interpreter. Both give the same bits.
bool is_worth_compiling(const Program& program);

/// The outputs under the `checked_cpu` profile. Each node is computed in its type: that of `own`, or one of the
/// library's.
std::vector<Array> run_once(const Program& program, const ir::Arithmetic& own, std::span<const Array> arguments);

/// Whether it is a network on a state of graph values, such as an objective receives.
template <class F>
inline constexpr bool is_traced_model = false;
template <template <class, class, class> class Bound, class Net, class T>
inline constexpr bool is_traced_model<Bound<Net, T, Value>> = true;

/// The graph in which a transform is recorded: the caller's if `Nested`, or else a new one that is then run.
template <Real T, bool Nested>
class Stage {
public:
    explicit Stage(Builder builder = {}) : builder_{std::move(builder)} {}

    const Builder& builder() const { return builder_; }

    /// The nodes of an operand, of a state, or of a model's state.
    template <class X>
    untyped::Values enter(const X& x) {
        if constexpr (AnyVar<X>) {
            return {x.value()};
        } else if constexpr (Operand<X>) {
            return {node(x.array())};
        } else if constexpr (Stateful<X>) {
            return enter(x.state());
        } else {
            untyped::Values nodes;
            for (const Array& array : x.arrays()) nodes.push_back(node(array));
            return nodes;
        }
    }

    /// A vector of `Value`s if nested, or else of the `Array`s that they come to.
    auto leave(const untyped::Values& results) const {
        if constexpr (Nested) {
            return results;
        } else {
            return run_once(builder_.finish(results), ir::arithmetic<T>(), arguments_);
        }
    }

private:
    Value node(const Array& array) {
        if (Nested) return builder_.constant(array);
        return builder_.input(arguments_.emplace_back(array).type());
    }

    Builder builder_;
    std::vector<Array> arguments_;
};

/// The stage for `function` at `point`, with these tangents or cotangents.
template <class F, Point P, class... Seeds>
auto stage_for(const F& function, const P& point, const Seeds&... seeds) {
    using T = typename P::value_type;
    if constexpr ((AnyVar<P> || ... || AnyVar<Seeds>)) {
        return Stage<T, true>{builder_of(point, seeds...)};
    } else if constexpr (is_traced_model<F>) {
        return Stage<T, true>{builder_of(function(point))};
    } else {
        return Stage<T, false>{};
    }
}

/// What a function receives in place of the point.
template <Point P>
auto traced(const P& point, std::span<const Value> nodes) {
    if constexpr (Stateful<P>) {
        return typename P::Traced{point.net(), nodes.data()};
    } else {
        return VarLike<P>{nodes[0]};
    }
}

template <class F, Point P>
using ResultOf = std::remove_cvref_t<std::invoke_result_t<const F&, decltype(traced(std::declval<P>(), {}))>>;

template <class F, Point P>
untyped::Function erase(const F& function, const P& point, const Builder& builder) {
    return [&function, &point, builder](std::span<const Value> nodes) {
        return untyped::Values{lift(builder, function(traced(point, nodes)))};
    };
}

/// The items from `first` on as something like `X`, with the axes `Leading` in front. `Array`s give tensors and
/// `Value`s variables. For a model it is a `State` where it can be, and otherwise a tuple.
template <class X, AnyShape Leading = Shape<>, class Item>
auto typed(const std::vector<Item>& items, std::size_t first = 0) {
    constexpr bool computed = std::same_as<Item, Array>;
    if constexpr (Operand<X>) {
        using S = ShapeFrom<Leading::dims + X::shape::dims>;
        if constexpr (computed) {
            return TensorOf<typename X::value_type, S>::from(items[first]);
        } else {
            return VarOf<typename X::value_type, S>{items[first]};
        }
    } else if constexpr (computed && Leading::rank == 0) {
        const auto arrays = std::span{items}.subspan(first, X::State::count);
        return typename X::State{std::vector<Array>{arrays.begin(), arrays.end()}};
    } else {
        return [&]<std::size_t... I>(std::index_sequence<I...>) {
            return std::make_tuple(typed<std::tuple_element_t<I, typename X::State>, Leading>(items, first + I)...);
        }(std::make_index_sequence<X::State::count>{});
    }
}

}  // namespace detail

/// A function that takes the point and returns an operand. At a model's state it takes the traced model.
template <class F, class P>
concept FunctionAt = Operand<detail::ResultOf<F, P>>;

/// One that returns one number.
template <class F, class P>
concept ScalarFunctionAt = FunctionAt<F, P> && detail::ResultOf<F, P>::size() == 1;

/// A direction at the point: an operand like it, or a state of the model.
template <class V, class P>
concept TangentAt = Like<V, P> || std::same_as<V, typename P::State>;

}  // namespace tenon::autograd
