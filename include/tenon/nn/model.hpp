// A network with its input shape and its state, and lowering it to a graph.
#pragma once

#include "tenon/backend/shared_plan.hpp"
#include "tenon/ir/graph.hpp"
#include "tenon/nn/state.hpp"
#include "tenon/nn/summary.hpp"
#include "tenon/nn/weights.hpp"

namespace tenon {
namespace nn {
namespace detail {

/// A named parameter node for each tensor of a state.
std::vector<Value> parameter_nodes(const Builder& builder, const std::vector<Slot>& slots,
                                   const std::vector<Array>& state);

}  // namespace detail

/// Immutable and cheap to copy. Any threads may call it at once.
template <Layer Net, Real T, AnyShape In>
    requires Accepts<Net, In>
class Model {
public:
    using value_type = T;
    using Input = TensorOf<InputElement<Net, T>, In>;
    using Output = TensorOf<T, nn::Output<Net, In>>;
    using State = StateOf<Net, T>;
    /// The network on a state of graph values.
    using Traced = Bound<Net, T, Value>;

    /// The trained elements, and those with the buffers.
    static constexpr std::size_t parameter_count = detail::trained_elements<detail::PartsOf<Net>>;
    static constexpr std::size_t state_count = detail::StateOfLayer<Net>::elements;

    Model(const Net& net, State state) : net_{net}, state_{std::move(state)} {}

    const Net& net() const { return net_; }
    const State& state() const { return state_; }
    Summary summary() const { return summarise<In>(net_); }

    /// The same network with another state.
    Model with(State state) const { return {net_, std::move(state)}; }

    /// Replaces a safetensors file in one step. Names and layouts are those of PyTorch's `state_dict`.
    void save(const Path& path) const
        requires Native<T>
    {
        files::write_safetensors(path, detail::named_state(slots_of(net_), state_.arrays()));
    }

    /// The same network with the state in a safetensors file or a trainer's checkpoint, converted to `T`.
    /// Fails, naming them, if tensors are missing, extra or misshapen.
    [[nodiscard]] Model load(const Path& path) const {
        return with(State{detail::state_in(files::read_safetensors(path), path, slots_of(net_), ir::arithmetic<T>())});
    }

    /// The result for one sample, in evaluation mode and under the `checked_cpu` profile. For `float` and `double` the
    /// first call compiles a Plan, which later calls reuse.
    Output operator()(const Input& x) const {
        if constexpr (Native<T>) {
            return Output::build([&](T* out) {
                plan_.run([this] { return trace<Input>(*this).program(); }, std::array<const void*, 1>{x.data()},
                          std::array<void*, 1>{out});
            });
        } else {
            return Bound<Net, T, Array>{net_, state_.arrays().data()}(x);
        }
    }

    /// Records the model in the graph of `x`, with its state as named parameters.
    VarLike<Output> operator()(const VarLike<Input>& x) const {
        const std::vector<Value> state = detail::parameter_nodes(builder_of(x), slots_of(net_), state_.arrays());
        return Traced{net_, state.data()}(x);
    }

private:
    Net net_;
    State state_;
    backend::SharedPlan plan_;
};

/// A model of `net` for samples `Tensor<T, Lengths...>`, with its state initialised from `seed`.
/// If the network takes tokens, its samples are `Tensor<int, Lengths...>`.
template <Real T, std::size_t... Lengths, Accepts<Shape<Lengths...>> Net>
Model<Net, T, Shape<Lengths...>> build(const Net& net, std::uint64_t seed) {
    return {net, StateOf<Net, T>{initial_arrays<T>(slots_of(net), seed)}};
}
template <Real T, std::size_t... Lengths, Layer Net, class ShapeError = Diagnosis<output_of<Net, Shape<Lengths...>>>>
void build(const Net& net, std::uint64_t seed) = delete;

namespace detail {

template <class M>
inline constexpr bool is_model = false;
template <class Net, class T, class In>
inline constexpr bool is_model<Model<Net, T, In>> = true;

}  // namespace detail

template <class M>
concept AnyModel = detail::is_model<M>;

}  // namespace nn

/// The graph of a model, with its state as named parameters.
template <nn::AnyModel M>
Graph<typename M::Output(typename M::Input)> lower(const M& model) {
    return trace<typename M::Input>(model);
}

/// The same with a chosen state.
template <nn::AnyModel M>
Graph<typename M::Output(typename M::Input)> lower(const M& model, const typename M::State& state) {
    return lower(model.with(state));
}

}  // namespace tenon
