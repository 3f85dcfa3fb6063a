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
    const auto list = [](Place* out, Place place, const Stride& stride, auto keep) {
        for (std::uint32_t i = 0; i < stride.count;
             ++i, place.element += stride.step.element, place.weight += stride.step.weight) {
            *out = place;
            out += keep(place.element) ? 1 : 0;
        }
        return out;
    };

    std::memset(lists.empty_runs, 0, from_size);
    for (const Group& group : pattern.groups) {
        Place* end = lists.terms;
        for (std::uint32_t run = group.first_run; run < group.last_run; ++run) {
            std::uint8_t& empty = lists.empty_runs[pattern.runs[run].element];
            if (empty != 0) continue;
            const Place* before = end;
            end = list(end, pattern.runs[run], pattern.terms,
                       [&](std::uint32_t element) { return from.active[element] != 0; });
            empty = end == before ? 1 : 0;
        }
        const auto terms = static_cast<std::size_t>(end - lists.terms);
        if (terms == 0) continue;
        const auto results =
            static_cast<std::size_t>(list(lists.results, group.first_result, pattern.results, wanted) - lists.results);
        for (std::size_t first = 0; first < terms; first += sum_block) {
            for (std::size_t i = 0, rows = 0; i < results; i += rows) {
                rows = results - i <= most_rows ? results - i : std::min(most_rows, (results - i + 1) / 2);
                tiles[rows - 1](to, lists.results + i, from.data, weights, lists.terms + first,
                                std::min(sum_block, terms - first));
            }
        }
    }
}

}  // namespace tenon::verify::linear::HWY_NAMESPACE
