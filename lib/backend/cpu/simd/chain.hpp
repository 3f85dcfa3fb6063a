// The machine that runs elementwise chains. Each instruction is a function that ends by calling the next, with the
// accumulator as its arguments, so the accumulator stays in registers.
#pragma once

#include <utility>

#include "backend/cpu/simd/strip.hpp"

namespace tenon::backend::cpu::HWY_NAMESPACE {

/// The vectors of one operand under the accumulator, one after another.
template <class T, bool Whole>
class Walk {
public:
    using V = Lanes<T>;

    Walk(std::byte* first, std::size_t step, std::size_t lanes) : at_{first}, step_{step}, lanes_{lanes} {}

    template <bool Uniform>
    V load() {
        const T* from = next();
        return Uniform ? V{*from} : Whole ? V::load(from) : V::load(from, lanes_);
    }
    void store(V value, bool whole) {
        T* to = next();
        Whole || whole || lanes_ == V::count ? value.store(to) : value.store(to, lanes_);
    }

private:
    T* next() {
        if constexpr (Whole) asm volatile("" : "+r"(at_) : : "memory");  // one register serves all addresses
        return reinterpret_cast<T*>(std::exchange(at_, at_ + step_));
    }

    std::byte* at_;
    std::size_t step_;
    std::size_t lanes_;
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

    /// A long formula has registers for half a strip.
    template <class V>
    static void interleaved(V& a, V& b, V& c, V& d) {
        const auto done = P::value(Strip<typename V::Lane, 4>{std::array{a, b, c, d}});
        a = done[0];
        b = done[1];
        c = done[2];
        d = done[3];
    }
    template <class V>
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

struct Stop {};

template <class T, class Vectors>
struct Machine;

template <class T, std::size_t... I>
struct Machine<T, std::index_sequence<I...>> {
    template <std::size_t>
    using Register = Lanes<T>;

    /// A strip's `extent` indexes `Access::steps`. That of one vector counts its lanes.
    template <class Operation>
    [[gnu::flatten]] static void execute(const Instruction* instruction, std::byte* const* slots, std::size_t row,
                                         std::size_t column, std::size_t extent, Register<I>... registers) {
        if constexpr (!std::same_as<Operation, Stop>) {
            const auto walk = [=](const Access& access) {
                constexpr bool whole = sizeof...(I) > 1;
                return Walk<T, whole>{slots[access.slot] + row * access.row_stride + column * access.column_stride,
                                      whole ? access.steps[extent] : 0, extent};
            };
            Operation::apply(walk(instruction->operands[0]), walk(instruction->operands[1]), registers...);
            code_of(instruction + 1)(instruction + 1, slots, row, column, extent, registers...);
        }
    }

    static auto code_of(const Instruction* instruction) {
        using Code =
            void (*)(const Instruction*, std::byte* const*, std::size_t, std::size_t, std::size_t, Register<I>...);
        const Opcode& opcode = instruction->opcode;
        return reinterpret_cast<Code>(sizeof...(I) == 1              ? opcode.single
                                      : sizeof...(I) < strip_vectors ? opcode.half
                                                                     : opcode.strip);
    }

    static void start(const Instruction* program, std::byte* const* slots, std::size_t row, std::size_t column,
                      std::size_t extent) {
        code_of(program)(program, slots, row, column, extent, Register<I>{T{}}...);
    }
};

template <class T>
using StripMachine = Machine<T, std::make_index_sequence<strip_vectors>>;
template <class T>
using HalfMachine = Machine<T, std::make_index_sequence<strip_vectors / 2>>;
template <class T>
using SingleMachine = Machine<T, std::index_sequence<0>>;

template <class T>
[[gnu::flatten]] void run_chain(const Instruction* program, std::byte* const* slots, std::size_t rows,
                                std::size_t columns, bool may_repeat) {
    constexpr std::size_t lanes = Lanes<T>::count;
    constexpr std::size_t half = strip_vectors / 2;
    for (std::size_t top = 0; top < rows; top += strip_vectors) {
        const std::size_t bottom = std::min(top + strip_vectors, rows);
        const bool tall = bottom - top == strip_vectors;
        const std::size_t rest = columns - (tall ? columns % (strip_vectors * lanes) : columns % (half * lanes));
        for (std::size_t row = top; rest > 0 && row < bottom; ++row) {
            std::size_t column = 0;
            for (; column + strip_vectors * lanes <= rest; column += strip_vectors * lanes)
                StripMachine<T>::start(program, slots, row, column, 0);
            if (column < rest) HalfMachine<T>::start(program, slots, row, column, 0);
        }
        for (std::size_t column = rest; column < columns; column += lanes) {
            std::size_t row = top;
            if (may_repeat && columns >= lanes) column = std::min(column, columns - lanes);
            if (column + lanes <= columns && bottom - top >= half) {
                (tall ? StripMachine<T>::start : HalfMachine<T>::start)(program, slots, top, column, 1);
                row += tall ? strip_vectors : half;
            }
            for (; row < bottom; ++row)
                SingleMachine<T>::start(program, slots, row, column, std::min(lanes, columns - column));
        }
    }
}

template <class T, class Operation>
Opcode opcode_of() {
    return {reinterpret_cast<void (*)()>(StripMachine<T>::template execute<Operation>),
            reinterpret_cast<void (*)()>(HalfMachine<T>::template execute<Operation>),
            reinterpret_cast<void (*)()>(SingleMachine<T>::template execute<Operation>)};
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
