// ONNX's RNN, GRU and LSTM, unrolled over the sequence.
#include "exchange/onnx/call.hpp"
#include "tenon/ops/functions.hpp"

namespace tenon::onnx {
namespace {

/// Entry i of the leading axis.
Value entry(const Value& x, std::size_t i) { return dyn::reshape(dyn::slice(x, 0, i, 1), x.dims().sub(1)); }

/// The weights of one direction. Each gate is a sum of its own, so that bounds see all of its terms.
class Cell {
public:
    Cell(const Call& call, std::size_t direction, std::size_t gates, std::size_t hidden,
         std::span<const std::string> activations)
        : activations_{activations} {
        const auto cut = [&](std::size_t input, std::size_t count) {
            std::vector<Value> parts;
            if (!call.has(input)) return parts;
            const Value whole = entry(call.real(input), direction);
            if (whole.dims()[0] != count * hidden)
                fail("its input " + std::to_string(input) + " does not match the hidden size");
            for (std::size_t i = 0; i < count; ++i) parts.push_back(dyn::slice(whole, 0, i * hidden, hidden));
            return parts;
        };
        call.real(1);
        call.real(2);
        w_ = cut(1, gates);
        r_ = cut(2, gates);
        bias_ = cut(3, 2 * gates);
        peephole_ = cut(7, 3);
    }

    Value from_input(std::size_t gate, const Value& x) const {
        return biased(dyn::matmul_transposed(x, w_[gate]), gate);
    }
    Value from_state(std::size_t gate, const Value& h) const {
        return biased(dyn::matmul_transposed(h, r_[gate]), w_.size() + gate);
    }
    Value both(std::size_t gate, const Value& x, const Value& h) const {
        const Value carried = from_state(gate, h);
        return from_input(gate, x) + carried;
    }
    Value peeping(std::size_t gate, const Value& sum, const Value& c) const {
        return peephole_.empty() ? sum : sum + stretch(peephole_[gate], c.dims()) * c;
    }

    Value activate(std::size_t which, const Value& x) const {
        const std::string& name = activations_[which];
        if (name != "Sigmoid" && name != "Tanh" && name != "Relu")
            fail("the activation '" + name + "' is not supported");
        return name == "Sigmoid" ? sigmoid(x) : name == "Tanh" ? tanh(x) : relu(x);
    }

private:
    Value biased(const Value& sum, std::size_t which) const {
        return bias_.empty() ? sum : sum + stretch(bias_[which], sum.dims());
    }

    std::span<const std::string> activations_;
    std::vector<Value> w_;
    std::vector<Value> r_;
    std::vector<Value> bias_;
    std::vector<Value> peephole_;
};

struct Kind {
    std::size_t gates;
    std::size_t states;  ///< h, and c for an LSTM.
    std::vector<std::string> activations;
    std::function<void(const Cell&, const Value& x, std::vector<Value>& state)> step;
};

Results unroll(Call& call, const Kind& kind) {
    if (call.real(0).rank() != 3 || call.real(2).rank() != 3) fail("its input and weights need three axes");
    const bool batch_first = call.flag("layout");
    const auto laid_out = [&](const Value& v) { return batch_first ? dyn::permute(v, {1, 0, 2}) : v; };
    const Value x = laid_out(call.real(0));
    const std::size_t steps = x.dims()[0];
    const std::size_t hidden =
        length_of(call.integer("hidden_size", static_cast<std::int64_t>(call.real(2).dims().back())));
    if (call.has(4) && call.ints(4) != Ints(x.dims()[1], static_cast<std::int64_t>(steps)))
        fail("sequences of different lengths are not supported");
    if (steps > step_limit)
        fail("a sequence of more than " + std::to_string(step_limit) + " steps is too long to unroll");

    const std::string direction = call.text("direction", "forward");
    const std::size_t directions = direction == "bidirectional" ? 2 : 1;
    if (directions == 1 && direction != "forward" && direction != "reverse")
        fail("the direction '" + direction + "' is not supported");
    const auto chosen = call.find<std::vector<std::string>>("activations");
    const std::size_t each = kind.activations.size();
    if (chosen && chosen->size() < directions * each) fail("it names too few activations");

    std::vector<Value> sequences;
    std::vector<std::vector<Value>> finals(kind.states);
    for (std::size_t d = 0; d < directions; ++d) {
        const Cell cell{call, d, kind.gates, hidden,
                        chosen ? std::span{*chosen}.subspan(d * each) : std::span{kind.activations}};
        std::vector<Value> state;
        for (std::size_t i = 0; i < kind.states; ++i) {
            state.push_back(call.has(5 + i) ? entry(laid_out(call.real(5 + i)), d)
                                            : dyn::full(x.builder(), {x.dtype(), {x.dims()[1], hidden}}, 0));
        }
        std::vector<Value> outputs(steps);
        for (std::size_t i = 0; i < steps; ++i) {
            const std::size_t t = d == 1 || direction == "reverse" ? steps - 1 - i : i;
            kind.step(cell, entry(x, t), state);
            outputs[t] = state[0];
            require_within_node_limit(state[0]);
        }
        sequences.push_back(stack(outputs, 0));
        for (std::size_t i = 0; i < kind.states; ++i) finals[i].push_back(state[i]);
    }
    Results results = batch_first ? dyn::permute(stack(sequences, 1), {2, 0, 1, 3}) : stack(sequences, 1);
    for (const std::vector<Value>& final : finals) results.emplace_back(laid_out(stack(final, 0)));
    return results;
}

}  // namespace

void add_recurrences(Converters& table) {
    table["RNN"] = [](Call& call) {
        return unroll(call, {1, 1, {"Tanh"}, [](const Cell& cell, const Value& x, std::vector<Value>& h) {
                                 h[0] = cell.activate(0, cell.both(0, x, h[0]));
                             }});
    };
    table["GRU"] = [](Call& call) {
        const bool resets_after = call.flag("linear_before_reset");
        return unroll(call,
                      {3, 1, {"Sigmoid", "Tanh"}, [=](const Cell& cell, const Value& x, std::vector<Value>& state) {
                           const Value h = state[0];
                           const Value update = cell.activate(0, cell.both(0, x, h));
                           const Value reset = cell.activate(0, cell.both(1, x, h));
                           const Value carried =
                               resets_after ? reset * cell.from_state(2, h) : cell.from_state(2, reset * h);
                           const Value fresh = cell.activate(1, cell.from_input(2, x) + carried);
                           const Value kept = update * h;
                           state[0] = (1 - update) * fresh + kept;
                       }});
    };
    table["LSTM"] = [](Call& call) {
        if (call.flag("input_forget")) fail("coupled input and forget gates are not supported");
        return unroll(
            call, {4, 2, {"Sigmoid", "Tanh", "Tanh"}, [](const Cell& cell, const Value& x, std::vector<Value>& state) {
                       const Value h = state[0];
                       const auto gate = [&](std::size_t i) {
                           return cell.activate(0, cell.peeping(i, cell.both(i, x, h), state[1]));
                       };
                       const Value fresh = cell.activate(1, cell.both(3, x, h));
                       const Value admitted = gate(0) * fresh;
                       state[1] = gate(2) * state[1] + admitted;
                       const Value shown = cell.activate(2, state[1]);
                       state[0] = gate(1) * shown;
                   }});
    };
}

}  // namespace tenon::onnx
