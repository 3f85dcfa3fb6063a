// Several SIMD registers as one number type. Their operations alternate, which hides the latency of each.
#pragma once

#include <functional>

#include "backend/cpu/simd/lanes.hpp"

namespace tenon::backend::cpu::HWY_NAMESPACE {

template <Native T, std::size_t Count>
struct Strip {
    using Lane = T;
    using V = Lanes<T>;
    using Mask = std::array<typename V::Mask, Count>;

    std::array<V, Count> vectors;

    /// The array of `make(0)`, `make(1)` and so on. Indices that are types let the compiler keep arrays in registers.
    static auto made(auto make) {
        return [&]<std::size_t... I>(std::index_sequence<I...>) {
            return std::array{make(std::integral_constant<std::size_t, I>{})...};
        }(std::make_index_sequence<Count>{});
    }

    Strip(const std::array<V, Count>& all) : vectors{all} {}
    explicit Strip(T value) : vectors{made([&](std::size_t /*i*/) { return V{value}; })} {}

    V operator[](std::size_t i) const { return vectors[i]; }

    Strip operator-() const {
        return made([&](auto i) { return -vectors[i]; });
    }
    Strip operator+(const Strip& other) const { return with(other, std::plus{}); }
    Strip operator-(const Strip& other) const { return with(other, std::minus{}); }
    Strip operator*(const Strip& other) const { return with(other, std::multiplies{}); }
    Strip operator/(const Strip& other) const { return with(other, std::divides{}); }
    Mask operator<(const Strip& other) const {
        return with(other, [](V a, V b) { return a < b; });
    }
    Mask operator<=(const Strip& other) const {
        return with(other, [](V a, V b) { return a <= b; });
    }
    Mask operator==(const Strip& other) const { return with(other, std::equal_to{}); }

    static Strip select(const Mask& mask, const Strip& a, const Strip& b) {
        return made([&](auto i) { return V::select(mask[i], a[i], b[i]); });
    }
    static Strip max(const Strip& a, const Strip& b) {
        return a.with(b, [](V x, V y) { return num::max(x, y); });
    }
    static Strip min(const Strip& a, const Strip& b) {
        return a.with(b, [](V x, V y) { return num::min(x, y); });
    }
    static Strip abs(const Strip& x) {
        return made([&](auto i) { return num::abs(x[i]); });
    }
    static Strip copysign(const Strip& size, const Strip& x) {
        return size.with(x, [](V a, V b) { return V::copysign(a, b); });
    }
    static bool any(const Mask& mask) {
        bool found = false;
        unrolled<Count>([&](std::size_t i) { found = V::any(mask[i]) || found; });
        return found;
    }
    static Strip each(const Strip& x, auto function) {
        T lanes[Count * V::count];
        unrolled<Count>([&](std::size_t i) { x[i].store(lanes + i * V::count); });
        for (T& lane : lanes) lane = function(lane);
        return made([&](auto i) { return V::load(lanes + i * V::count); });
    }
    static Strip sqrt(const Strip& x) {
        return made([&](auto i) { return V::sqrt(x[i]); });
    }
    static Strip fma(const Strip& a, const Strip& b, const Strip& c) {
        return made([&](auto i) { return V::fma(a[i], b[i], c[i]); });
    }
    template <int By>
    static Strip edit_bits(const Strip& x, num::Bits<T> keep, num::Bits<T> set) {
        return made([&](auto i) { return V::template edit_bits<By>(x[i], keep, set); });
    }

private:
    auto with(const Strip& other, auto operation) const {
        return made([&](auto i) { return operation(vectors[i], other[i]); });
    }
};

}  // namespace tenon::backend::cpu::HWY_NAMESPACE
