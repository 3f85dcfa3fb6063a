// The machine that runs elementwise chains. Each instruction is a function that ends by calling the next, with the
// accumulator as its arguments, so the accumulator stays in registers.
#pragma once

#include <utility>

#include "backend/cpu/simd/strip.hpp"

namespace tenon::backend::cpu::HWY_NAMESPACE {

/// How the vectors of the accumulator lie. It indexes an `Opcode`.
enum class Form : std::uint8_t { row, column, half, single };

constexpr std::size_t vectors_in(Form form) {
    return form == Form::single ? 1 : form == Form::half ? strip_vectors / 2 : strip_vectors;
}

/// The vectors of one operand under the accumulator, one after another.
template <class T, Form F>
class Walk {
public:
    using V = Lanes<T>;

    /// Along a row, the second half of a strip lies `extent` elements early. The `extent` of half a strip indexes
    /// `Access::steps`, and that of one vector counts its lanes.
    Walk(std::byte* first, const Access& access, std::size_t extent)
        : at_{first},
          step_{F == Form::row      ? sizeof(V)
                : F == Form::single ? 0
                                    : access.steps[F == Form::half ? extent : 1]},
          lanes_{F == Form::single ? extent : V::count},
          overlap_{F == Form::row ? extent * access.column_stride : 0} {}

    template <bool Uniform>
    V load() {
        if (Uniform) return V{F == Form::row ? *reinterpret_cast<const T*>(at_) : *next()};
        fetch_ahead();
        return F == Form::single ? V::load(next(), lanes_) : V::load(next());
    }
    void store(V value, bool whole) {
        if (!whole) fetch_ahead();
        whole || lanes_ == V::count ? value.store(next()) : value.store(next(), lanes_);
    }

private:
    /// The processor does not foresee a walk down columns.
    void fetch_ahead() const {
        if (F == Form::column) __builtin_prefetch(at_ + 2 * strip_vectors * step_);
    }
    T* next() {
        if (F == Form::row && taken_++ == strip_vectors / 2) at_ -= overlap_;
        if constexpr (F == Form::column || F == Form::half)
            asm volatile("" : "+r"(at_) : : "memory");  // one register serves all addresses
        return reinterpret_cast<T*>(std::exchange(at_, at_ + step_));
    }

    std::byte* at_;
    std::size_t step_;
    std::size_t lanes_;
    std::size_t overlap_;
    std::size_t taken_ = 0;
};

// An operation's `apply` gets the walks of an instruction's operands, and the vectors of the accumulator.

template <bool Uniform>
struct Load {
    static void apply(auto from, auto /*unused*/, auto&... held) { ((held = from.template load<Uniform>()), ...); }
};

template <bool Whole>
struct Store {
    static void apply(auto to, auto /*unused*/, auto&... held) { (to.store(held, Whole), ...); }
};

/// The function `P`, with the accumulator as operand `Held`. See `Opcodes`.
template <class P, std::size_t Held, std::size_t Uniform>
struct Compute {
    static void apply(auto first, auto second, auto&... held) {
        if constexpr (sizeof...(held) > 1 && requires { P::accuracy; }) {
            interleaved(held...);
        } else {
            ((held = value(held, first, second)), ...);
        }
    }

private:
    template <class V>
    static V value(V own, auto& first, auto& second) {
        if constexpr (P::arity == 1) {
            return P::value(own);
        } else if constexpr (const V a = first.template load<(Uniform & 1) != 0>(); P::arity == 2) {
            return Held == 0 ? P::value(own, a) : P::value(a, own);
        } else {
            const V b = second.template load<(Uniform & 2) != 0>();
            return Held == 0 ? P::value(own, a, b) : Held == 1 ? P::value(a, own, b) : P::value(a, b, own);
        }
    }

    /// A long formula has registers for a whole strip only with AVX-512.
    template <class V, class... Vs>
    static void interleaved(V& first, Vs&... rest) {
        const auto done = P::value(Strip<typename V::Lane, 1 + sizeof...(Vs)>{std::array{first, rest...}});
        first = done[0];
        [&]<std::size_t... I>(std::index_sequence<I...>) {
            ((rest = done[I + 1]), ...);
        }(std::index_sequence_for<Vs...>{});
    }
    template <class V>
        requires(V::count * sizeof(typename V::Lane) < 64)
    static void interleaved(V& a, V& b, V& c, V& d, V& e, V& f, V& g, V& h) {
#pragma GCC unroll 1
        for (int turn = 0; turn < 2; ++turn) {
            interleaved(a, b, c, d);
            a = std::exchange(e, a);
            b = std::exchange(f, b);
            c = std::exchange(g, c);
            d = std::exchange(h, d);
        }
    }
};

struct Finish : Store<false> {};

template <class T, Form F, class Vectors = std::make_index_sequence<vectors_in(F)>>
struct Machine;

template <class T, Form F, std::size_t... I>
struct Machine<T, F, std::index_sequence<I...>> {
    template <std::size_t>
    using Register = Lanes<T>;

    template <class Operation>
    [[gnu::flatten]] static void execute(const Instruction* instruction, std::byte* const* slots, std::size_t row,
                                         std::size_t column, std::size_t extent, Register<I>... registers) {
        const auto walk = [=](const Access& access) {
            return Walk<T, F>{slots[access.slot] + row * access.row_stride + column * access.column_stride, access,
                              extent};
        };
        Operation::apply(walk(instruction->operands[0]), walk(instruction->operands[1]), registers...);
        if constexpr (!std::same_as<Operation, Finish>)
            code_of(instruction + 1)(instruction + 1, slots, row, column, extent, registers...);
    }

    static auto code_of(const Instruction* instruction) {
        using Code =
            void (*)(const Instruction*, std::byte* const*, std::size_t, std::size_t, std::size_t, Register<I>...);
        return reinterpret_cast<Code>(std::get<static_cast<std::size_t>(F)>(instruction->opcode));
    }

    /// A program begins with a load, which needs no jump.
    static void start(const Instruction* program, std::byte* const* slots, std::size_t row, std::size_t column,
                      std::size_t extent) {
        if (program->operands[0].column_stride == 0) {
            execute<Load<true>>(program, slots, row, column, extent, Register<I>{T{}}...);
        } else {
            execute<Load<false>>(program, slots, row, column, extent, Register<I>{T{}}...);
        }
    }
};

template <class T>
[[gnu::flatten]] void run_chain(const Instruction* program, std::byte* const* slots, std::size_t rows,
                                std::size_t columns, bool may_repeat) {
    constexpr std::size_t lanes = Lanes<T>::count;
    constexpr std::size_t half = strip_vectors / 2;
    constexpr std::size_t strip = strip_vectors * lanes;
    // A strip whose halves overlap ends a row with more than half of one left.
    const std::size_t over = columns % strip > half * lanes ? 0 : columns % strip;
    for (std::size_t top = 0; top < rows; top += strip_vectors) {
        const std::size_t bottom = std::min(top + strip_vectors, rows);
        const bool tall = bottom - top == strip_vectors;
        const std::size_t rest = !tall && over == half * lanes ? columns : columns - over;
        for (std::size_t row = top; rest > 0 && row < bottom; ++row) {
            std::size_t column = 0;
            for (; column + half * lanes < rest; column += strip)
                Machine<T, Form::row>::start(program, slots, row, column, strip - std::min(strip, rest - column));
            if (column < rest) Machine<T, Form::half>::start(program, slots, row, column, 0);
        }
        for (std::size_t column = rest; column < columns; column += lanes) {
            std::size_t row = top;
            if (may_repeat && columns >= lanes) column = std::min(column, columns - lanes);
            if (column + lanes <= columns && bottom - top >= half) {
                tall ? Machine<T, Form::column>::start(program, slots, top, column, 1)
                     : Machine<T, Form::half>::start(program, slots, top, column, 1);
                row += tall ? strip_vectors : half;
            }
            for (; row < bottom; ++row)
                Machine<T, Form::single>::start(program, slots, row, column, std::min(lanes, columns - column));
        }
    }
}

template <class T, class Operation>
Opcode opcode_of() {
    return {reinterpret_cast<void (*)()>(Machine<T, Form::row>::template execute<Operation>),
            reinterpret_cast<void (*)()>(Machine<T, Form::column>::template execute<Operation>),
            reinterpret_cast<void (*)()>(Machine<T, Form::half>::template execute<Operation>),
            reinterpret_cast<void (*)()>(Machine<T, Form::single>::template execute<Operation>)};
}

template <class T, class P>
[[gnu::flatten]] Opcodes opcodes_of() {
    constexpr std::size_t kinds = 1 << (P::arity - 1);
    Opcodes all{};
    [&]<std::size_t... I>(std::index_sequence<I...>) {
        ((all[I / kinds][I % kinds] = opcode_of<T, Compute<P, I / kinds, I % kinds>>()), ...);
    }(std::make_index_sequence<P::arity * kinds>{});
    return all;
}

}  // namespace tenon::backend::cpu::HWY_NAMESPACE
