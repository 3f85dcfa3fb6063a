// The tensors of a model, in order.
#pragma once

#include <tuple>

#include "tenon/nn/layer.hpp"

namespace tenon::nn {

/// A tuple of `Tensor<T, ...>`, one for each shape: `get<I>(state)` and structured bindings work.
template <Real T, AnyShape... Ss>
class State {
public:
    static constexpr std::size_t count = sizeof...(Ss);

    explicit State(const TensorOf<T, Ss>&... tensors) : arrays_{tensors.array()...} {}

    /// The checked cast from run-time data.
    explicit State(std::vector<Array> arrays) : arrays_{std::move(arrays)} {
        if (arrays_.size() != count)
            fail("the state has " + std::to_string(count) + " tensors, not " + std::to_string(arrays_.size()));
        const std::vector<Dims> wanted = shapes();
        for (std::size_t i = 0; i < count; ++i)
            require_type(arrays_[i].type(), {dtype_of<T>, wanted[i]}, "state tensor " + std::to_string(i));
    }

    static std::vector<Dims> shapes() { return {Ss::dims...}; }
    const std::vector<Array>& arrays() const { return arrays_; }

    template <std::size_t I>
        requires(I < count)
    auto get() const {
        using S = std::remove_cvref_t<decltype(hana::at_c<I>(hana::basic_tuple<Ss...>{}))>;
        return TensorOf<T, S>::from(arrays_[I]);
    }

private:
    std::vector<Array> arrays_;
};

template <std::size_t I, class T, class... Ss>
auto get(const State<T, Ss...>& state) {
    return state.template get<I>();
}

namespace detail {

template <class T, class... Ss>
State<T, Ss...> state_from(Shapes<Ss...>);

}  // namespace detail

template <Layer L, Real T>
using StateOf = decltype(detail::state_from<T>(detail::StateOfLayer<L>{}));

/// The initial state. The k-th random tensor, counted from 0, takes the k-th stream of `seed`.
template <Real T>
std::vector<Array> initial_arrays(const std::vector<Slot>& slots, std::uint64_t seed) {
    std::vector<Array> arrays;
    std::uint64_t streams = 0;
    for (const Slot& slot : slots) {
        const std::uint64_t own = slot.init.is_random() ? rng::split(seed, streams++) : 0;
        arrays.push_back(Array::build<T>(slot.dims, [&](T* out) { slot.init.fill(out, slot.dims, own); }));
    }
    return arrays;
}

}  // namespace tenon::nn

template <class T, class... Ss>
struct std::tuple_size<tenon::nn::State<T, Ss...>> : std::integral_constant<std::size_t, sizeof...(Ss)> {};

template <std::size_t I, class T, class... Ss>
struct std::tuple_element<I, tenon::nn::State<T, Ss...>> {
    using type = decltype(std::declval<tenon::nn::State<T, Ss...>>().template get<I>());
};
