// Recurrent layers, from sequences [length, In] to the hidden states [length, Hidden]. They start from zeros.
#pragma once

#include "tenon/nn/memory.hpp"
#include "tenon/ops/join.hpp"

namespace tenon::nn {
namespace detail {

/// Part `Index` of a vector of gates, each as long as `like`.
template <std::size_t Index, Operand Like>
auto gate(const Operand auto& gates, const Like& /*like*/) {
    return slice<0, Index * Like::size(), Like::size()>(gates);
}

// A cell maps the gates from the input, those from the hidden state, and the state, to the next state.
// The hidden state is the first of its `states`.

struct ElmanCell {
    static constexpr std::string_view name = "RNN";
    static constexpr std::size_t gates = 1;
    static constexpr std::size_t states = 1;

    static auto next(const auto& input, const auto& hidden, const auto& /*state*/) {
        return std::array{tanh(input + hidden)};
    }
};

struct GruCell {
    static constexpr std::string_view name = "GRU";
    static constexpr std::size_t gates = 3;
    static constexpr std::size_t states = 1;

    static auto next(const auto& input, const auto& hidden, const auto& state) {
        const auto& h = state[0];
        const auto reset = sigmoid(gate<0>(input, h) + gate<0>(hidden, h));
        const auto keep = sigmoid(gate<1>(input, h) + gate<1>(hidden, h));
        const auto candidate = tanh(gate<2>(input, h) + reset * gate<2>(hidden, h));
        return std::array{(1 - keep) * candidate + keep * h};
    }
};

struct LstmCell {
    static constexpr std::string_view name = "LSTM";
    static constexpr std::size_t gates = 4;
    static constexpr std::size_t states = 2;

    static auto next(const auto& input, const auto& hidden, const auto& state) {
        const auto all = input + hidden;
        const auto& c = state[1];
        const auto cell = sigmoid(gate<1>(all, c)) * c + sigmoid(gate<0>(all, c)) * tanh(gate<2>(all, c));
        return std::array{sigmoid(gate<3>(all, c)) * tanh(cell), cell};
    }
};

/// Entry `index` of `x`, reached by halving. Equal halves are one node to a derivative, which then costs
/// n log n for n entries, where slicing each from the whole would cost n^2.
inline Value entry_by_halves(Value x, std::size_t index) {
    while (x.dims()[0] > 1) {
        const std::size_t half = x.dims()[0] / 2;
        x = index < half ? dyn::slice(x, 0, 0, half) : dyn::slice(x, 0, half, x.dims()[0] - half);
        if (index >= half) index -= half;
    }
    return dyn::reshape(x, x.dims().sub(1));
}

template <class Cell, std::size_t In, std::size_t Hidden>
class Recurrent {
    static constexpr std::size_t width = Cell::gates * Hidden;

public:
    static std::string name() {
        return std::string{Cell::name} + "(" + std::to_string(In) + ", " + std::to_string(Hidden) + ")";
    }

    static constexpr auto parts() {
        constexpr init::Scheme scheme = init::Scheme::fan_in(Hidden);
        return nn::parts(Parameter<width, In>{"weight_ih_l0", scheme}, Parameter<width, Hidden>{"weight_hh_l0", scheme},
                         Parameter<width>{"bias_ih_l0", scheme}, Parameter<width>{"bias_hh_l0", scheme});
    }

    static constexpr Inferred output(const Dims& x) { return sequence_of(x, In, Hidden); }

    template <Operand X>
    static auto forward(const X& x, const auto& weight_ih, const auto& weight_hh, const auto& bias_ih,
                        const auto& bias_hh) {
        const auto inputs = linear(x, weight_ih, bias_ih);
        const auto next = [&](std::size_t t, const auto& state) {
            return Cell::next(entry(inputs, t), linear(state[0], weight_hh, bias_hh), state);
        };
        auto state = next(0, std::array<Tensor<typename X::value_type, Hidden>, Cell::states>{});
        return stack_leading<X::shape::dims[0]>([&](std::size_t t) {
            if (t > 0) state = next(t, state);
            return state[0];
        });
    }

    static constexpr std::size_t memory_size(std::size_t /*length*/) { return Cell::states * Hidden; }

    static auto step(auto& memory, const Operand auto& x, const auto& weight_ih, const auto& weight_hh,
                     const auto& bias_ih, const auto& bias_hh) {
        const auto input = linear(x, weight_ih, bias_ih)[0];
        return take<0, 1>(memory.update(Shape<Cell::states, Hidden>{}, [&](const auto& state) {
            const auto next = Cell::next(input, linear(state[0], weight_hh, bias_hh), state);
            return stack_leading<Cell::states>([&](std::size_t i) { return next[i]; });
        }));
    }

private:
    template <Operand X>
    static auto entry(const X& x, std::size_t t) {
        if constexpr (AnyVar<X>) {
            return Var<typename X::value_type, width>{entry_by_halves(x.value(), t)};
        } else {
            return x[t];
        }
    }
};

}  // namespace detail

/// One layer of PyTorch's module of the same name, with its gates in the same order. `RNN` applies tanh.
template <std::size_t In, std::size_t Hidden>
struct RNN : detail::Recurrent<detail::ElmanCell, In, Hidden> {};
template <std::size_t In, std::size_t Hidden>
struct GRU : detail::Recurrent<detail::GruCell, In, Hidden> {};
template <std::size_t In, std::size_t Hidden>
struct LSTM : detail::Recurrent<detail::LstmCell, In, Hidden> {};

/// The last entry of a sequence. When a model is stepped, that is the entry at hand.
struct LastStep {
    static std::string name() { return "LastStep"; }

    static constexpr Inferred output(const Dims& x) {
        if (x.rank == 0) return {rank_too_low, {0, 1}};
        return x[0] == 0 ? Inferred{sequence_is_empty, {}} : x.sub(1);
    }

    template <Operand X>
    static auto forward(const X& x) {
        return tenon::detail::reshaped<X::shape::dims.sub(1)>(slice<0, X::shape::dims[0] - 1, 1>(x));
    }

    static constexpr std::size_t memory_size(std::size_t /*length*/) { return 0; }
    static auto step(auto& /*memory*/, const Operand auto& x) { return x; }
};

}  // namespace tenon::nn
