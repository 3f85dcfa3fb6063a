// A product and the function that takes it, as one instruction of a chain. Each of the two still rounds.
#pragma once

#include <tuple>

#include "tenon/ops/functions.hpp"

namespace tenon::backend::cpu {

/// `Outer` of a b and c, with the product as its operand `Place`.
template <class Outer, std::size_t Place>
struct Compound {
    using outer = Outer;
    static constexpr std::size_t place = Place;
    static constexpr std::size_t arity = 3;

    template <class T>
    static T value(const T& a, const T& b, const T& c) {
        const T product = prim::Mul::value(a, b);
        return Place == 0 ? Outer::value(product, c) : Outer::value(c, product);
    }
};

/// Their opcodes follow those of `prim::Functions`.
using Compounds =
    std::tuple<Compound<prim::Add, 0>, Compound<prim::Sub, 0>, Compound<prim::Sub, 1>, Compound<prim::Div, 0>>;

/// The place of `P` in `prim::Functions`.
template <class P>
inline constexpr std::size_t function_index = []<class... Ps>(prim::List<Ps...> /*all*/) {
    constexpr std::array is_it{std::same_as<P, Ps>...};
    return static_cast<std::size_t>(std::ranges::find(is_it, true) - is_it.begin());
}(prim::Functions{});

}  // namespace tenon::backend::cpu
