// Running a model of sequences one entry at a time.
#pragma once

#include <boost/hana/transform.hpp>
#include <limits>

#include "tenon/backend/plan.hpp"
#include "tenon/nn/memory.hpp"
#include "tenon/nn/model.hpp"

namespace tenon {
namespace nn {
namespace detail {

/// What stepping asks of a layer and of all the layers inside it.
struct Needs {
    std::size_t memory = 0;
    std::size_t most_steps = std::numeric_limits<std::size_t>::max();

    constexpr Needs operator+(const Needs& other) const {
        return {memory + other.memory, std::min(most_steps, other.most_steps)};
    }
};

template <class Part, std::size_t Length>
inline constexpr Needs needs{};
template <class... Parts, std::size_t Length>
inline constexpr Needs needs<hana::basic_tuple<Parts...>, Length> = (Needs{} + ... + needs<Parts, Length>);
template <class L, std::size_t Length>
inline constexpr Needs needs<Child<L>, Length> = [] {
    Needs own;
    if constexpr (requires { L::memory_size(Length); }) own.memory = L::memory_size(Length);
    if constexpr (requires { L::most_steps; }) own.most_steps = L::most_steps;
    return own + needs<PartsOf<L>, Length>;
}();

/// A layer with the state of `L`, in which each layer that has a `step` takes it.
template <Layer L, class Carried>
struct Stepping {
    L layer;
    Carried* memory;

    auto parts() const {
        return hana::transform(parts_of(layer), [this]<class Part>(const Part& part) {
            if constexpr (requires { part.layer; }) {
                return Child{part.name, Stepping<decltype(part.layer), Carried>{part.layer, memory}};
            } else {
                return part;
            }
        });
    }

    auto forward(const auto&... args) const {
        if constexpr (requires { L::memory_size(1); }) {
            return layer.step(*memory, args...);
        } else {
            return layer.forward(args...);
        }
    }
};

}  // namespace detail

/// A model whose samples are sequences along their leading axis.
template <class M>
concept SequenceModel = AnyModel<M> && M::Input::rank > 0;

/// The types of one step of a model.
template <SequenceModel M>
struct StepOf {
    using Net = std::remove_cvref_t<decltype(std::declval<M>().net())>;
    static constexpr std::size_t length = M::Input::shape::dims[0];
    static constexpr detail::Needs needs = detail::needs<Child<Net>, length>;

    using Input = TensorOf<typename M::Input::value_type, ShapeFrom<M::Input::shape::dims.sub(1)>>;
    using Memory = Tensor<typename M::value_type, needs.memory>;
};

}  // namespace nn

/// The graph from one entry of a sequence and the memory, to the result for that entry and the next memory.
/// The memory is one vector, which starts as zeros.
template <nn::SequenceModel M>
auto lower_step(const M& model) {
    using Step = nn::StepOf<M>;
    using T = typename M::value_type;
    using Carried = nn::Memory<T, Step::length>;
    using Net = nn::detail::Stepping<typename Step::Net, Carried>;
    return trace<typename Step::Input, typename Step::Memory>([&]<class Before>(const auto& x, const Before& before) {
        const std::vector<Value> state =
            nn::detail::parameter_nodes(builder_of(x), nn::slots_of(model.net()), model.state().arrays());
        Carried memory{before.value()};
        const auto y = nn::Bound<Net, T, Value>{{model.net(), &memory}, state.data()}(repeat_leading<1>(x));

        constexpr Dims step = decltype(y)::shape::dims;
        constexpr Dims whole = M::Output::shape::dims;
        static_assert(step == Dims{1} + whole || (step[0] == 1 && whole == step.with(0, Step::length)),
                      "a layer without a step mixes the entries of the sequence");
        return std::tuple{y[0], Before{memory.after()}};
    });
}

namespace nn {

/// A compiled step with its memory. One thread at a time may call it.
template <SequenceModel M>
    requires Native<typename M::value_type>
class Stream {
    using Step = StepOf<M>;

public:
    explicit Stream(const M& model, const backend::Options& options = {}) : plan_{lower_step(model), options} {}

    /// The model's result for the next entry. Fails if a layer has run out of positions.
    auto operator()(const typename Step::Input& x) {
        if (steps_ == Step::needs.most_steps)
            fail("the model has positions for " + std::to_string(steps_) + " steps; reset the stream");
        auto [y, after] = plan_(x, memory_);
        memory_ = std::move(after);
        ++steps_;
        return std::move(y);
    }

    /// Starts a new sequence.
    void reset() {
        memory_ = {};
        steps_ = 0;
    }

    std::size_t steps() const { return steps_; }
    const typename Step::Memory& memory() const { return memory_; }

private:
    decltype(compile(lower_step(std::declval<M>()))) plan_;
    typename Step::Memory memory_;
    std::size_t steps_ = 0;
};

}  // namespace nn
}  // namespace tenon
