// The tensors of a model, in order.
#pragma once

#include <tuple>

#include "tenon/nn/layer.hpp"

namespace tenon::nn {
namespace detail {

/// Fails unless the arrays have this element type and these shapes.
void require_state(const std::vector<Array>& arrays, DType dtype, std::initializer_list<const Dims*> shapes);

}  // namespace detail

/// A tuple of `Tensor<T, ...>`, one for each shape: `get<I>(state)` and structured bindings work.
template <Real T, AnyShape... Ss>
class State {
public:
    static constexpr std::size_t count = sizeof...(Ss);

    explicit State(const TensorOf<T, Ss>&... tensors) : arrays_{tensors.array()...} {}

    /// The checked cast from run-time data.
    explicit State(std::vector<Array> arrays) : arrays_{std::move(arrays)} {
        detail::require_state(arrays_, dtype_of<T>, {&Ss::dims...});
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
template <class T>
std::vector<Array> initial_arrays(const std::vector<Slot>& slots, std::uint64_t seed) {
    static_assert(Real<T>);  // g++ and clang mangle a constraint differently
    std::vector<Array> arrays;
    std::uint64_t streams = 0;
    for (const Slot& slot : slots) {
        const std::uint64_t own = slot.init.is_random() ? rng::split(seed, streams++) : 0;
        arrays.push_back(Array::build<T>(slot.dims, [&](T* out) { slot.init.fill(out, slot.dims, own); }));
    }
    return arrays;
}
extern template std::vector<Array> initial_arrays<float>(const std::vector<Slot>&, std::uint64_t);
extern template std::vector<Array> initial_arrays<double>(const std::vector<Slot>&, std::uint64_t);

}  // namespace tenon::nn

template <class T, class... Ss>
struct std::tuple_size<tenon::nn::State<T, Ss...>> : std::integral_constant<std::size_t, sizeof...(Ss)> {};

template <std::size_t I, class T, class... Ss>
struct std::tuple_element<I, tenon::nn::State<T, Ss...>> {
    using type = decltype(std::declval<tenon::nn::State<T, Ss...>>().template get<I>());
};
