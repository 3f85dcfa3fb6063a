// The values of one element for all functions of a sweep, and products of such values with weights.
#pragma once

#include "backend/cpu/simd/product.hpp"
#include "verify/linear/network.hpp"

namespace tenon::verify::linear::HWY_NAMESPACE {

namespace simd = backend::cpu::HWY_NAMESPACE;
using simd::unrolled;
using V = simd::Lanes<float>;

/// For a lambda that holds vectors in registers, and that g++ would otherwise leave out of line.
#define TENON_INLINED __attribute__((always_inline))

/// A layer's values: `Count` vectors for each element, which hold something only where the element is `active`.
template <std::size_t Count>
struct Values {
    static constexpr std::size_t width = Count * V::count;

    float* data;
    std::uint8_t* active;

    float* at(std::size_t element, std::size_t vector = 0) const { return data + element * width + vector * V::count; }
    V load(std::size_t element, std::size_t vector) const { return V::load(at(element, vector)); }

    /// Adds `part(vector)` to an element, which counts as zero if it was not active.
    HWY_INLINE void add(std::size_t element, auto part) const {
        if (active[element] != 0) {
            unrolled<Count>([&](std::size_t v) { (load(element, v) + part(v)).store(at(element, v)); });
        } else {
            unrolled<Count>([&](std::size_t v) { part(v).store(at(element, v)); });
            active[element] = 1;
        }
    }
};

template <std::size_t Count, std::size_t Rows>
[[gnu::flatten]] void product_tile(const Values<Count>& to, const Place* results, const float* from,
                                   const float* weights, const Place* terms, std::size_t count) {
    V sums[Rows * Count];
    const float* own[Rows];
    unrolled<Rows * Count>([&](std::size_t i) { sums[i] = V{0.0F}; });
    unrolled<Rows>([&](std::size_t i) { own[i] = weights + results[i].weight; });
    for (const Place* term = terms; term != terms + count; ++term) {
        V values[Count];
        unrolled<Count>(
            [&](std::size_t v) { values[v] = V::load(from + term->element * Values<Count>::width + v * V::count); });
        unrolled<Rows>([&](std::size_t i) {
            const V weight{own[i][term->weight]};
            unrolled<Count>(
                [&](std::size_t v) { sums[i * Count + v] = V::fma(weight, values[v], sums[i * Count + v]); });
        });
    }
    unrolled<Rows>([&](std::size_t i) TENON_INLINED {
        to.add(results[i].element, [&](std::size_t v) { return sums[i * Count + v]; });
    });
}

/// Room for the lists of one group, and for what is known of each run of terms.
struct Lists {
    Place* results;
    Place* terms;
    std::uint8_t* empty_runs;
};

/// Adds the weighted, active elements of `from` to those of `to` that are `wanted`.
template <std::size_t Count>
void multiply(const Pattern& pattern, const float* weights, const Values<Count>& from, std::size_t from_size,
              const Values<Count>& to, auto wanted, const Lists& lists) {
    constexpr std::size_t most_rows = backend::cpu::product_rows;
    static constexpr auto tiles = []<std::size_t... I>(std::index_sequence<I...>) {
        return std::array{product_tile<Count, I + 1>...};
    }(std::make_index_sequence<most_rows>{});
    const auto list = [](Place* out, Place& place, std::size_t count, Place step, auto keep) {
        for (; count > 0; --count, place.element += step.element, place.weight += step.weight) {
            *out = place;
            out += keep(place.element) ? 1 : 0;
        }
        return out;
    };

    std::memset(lists.empty_runs, 0, from_size);
    for (const Group& group : pattern.groups) {
        Place* end = lists.terms;
        const Place* last_result = nullptr;
        const auto add_block = [&] {
            const auto terms = static_cast<std::size_t>(end - lists.terms);
            if (terms == 0) return;
            end = lists.terms;
            if (Place first = group.first_result; last_result == nullptr)
                last_result = list(lists.results, first, pattern.results.count, pattern.results.step, wanted);
            const auto results = static_cast<std::size_t>(last_result - lists.results);
            for (std::size_t i = 0, rows = 0; i < results; i += rows) {
                rows = results - i <= most_rows ? results - i : std::min(most_rows, (results - i + 1) / 2);
                tiles[rows - 1](to, lists.results + i, from.data, weights, lists.terms, terms);
            }
        };
        // Blocks count the terms that are left out too, so that what is active in one lane does not move another's.
        std::size_t room = sum_block;
        for (std::uint32_t run = group.first_run; run < group.last_run; ++run) {
            Place place = pattern.runs[run];
            std::uint8_t& empty = lists.empty_runs[place.element];
            bool any = false;
            for (std::size_t left = pattern.terms.count; left > 0;) {
                const std::size_t count = std::min(left, room);
                const Place* before = end;
                if (empty == 0)
                    end = list(end, place, count, pattern.terms.step,
                               [&](std::uint32_t element) { return from.active[element] != 0; });
                any = any || end != before;
                left -= count;
                room -= count;
                if (room > 0) break;
                add_block();
                room = sum_block;
            }
            empty = any ? 0 : 1;
        }
        add_block();
    }
}

}  // namespace tenon::verify::linear::HWY_NAMESPACE
