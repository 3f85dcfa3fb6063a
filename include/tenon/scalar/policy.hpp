// The numerical policy: the order in which a reduction adds its terms, and whether products are fused.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <limits>

namespace tenon {

/// The terms are cut into runs of `block`. Within a run, term i goes to partial result i mod `lanes`. Each partial
/// result, the partial results of a run, and the runs are folded from the left. The default is one left fold.
struct Order {
    std::size_t block = std::numeric_limits<std::size_t>::max();
    std::size_t lanes = 1;

    /// The most steps of the fold that one of `count` terms passes through.
    constexpr std::size_t depth(std::size_t count) const {
        if (count == 0) return 0;
        const std::size_t run = std::min(count, block);
        return (run - 1) / lanes + std::min(run, lanes) + (count - 1) / block;
    }

    /// Folds terms 0 to count - 1. Each partial result starts as `start` and takes term i by `step(partial, i)`.
    template <class T, std::invocable<T, std::size_t> Step, std::invocable<T, T> Merge>
    constexpr T fold(std::size_t count, const T& start, Step step, Merge merge) const {
        T total = start;
        for (std::size_t first = 0, last = 0; first < count; first = last) {
            last = first + std::min(block, count - first);
            T run = start;
            for (std::size_t lane = first; lane < std::min(first + lanes, last); ++lane) {
                T partial = start;
                for (std::size_t i = lane; i < last; i += lanes) partial = step(partial, i);
                run = lane == first ? partial : merge(run, partial);
            }
            total = first == 0 ? run : merge(total, run);
        }
        return total;
    }

    friend constexpr bool operator==(const Order&, const Order&) = default;
};

/// With the shapes, a policy fixes every bit of a result. Rounding is to nearest, and subnormals are kept.
struct Policy {
    bool fused = false;  ///< Whether a sum of products uses fused multiply-add.
    Order across;        ///< For sums of products, and reductions whose terms lie apart.
    Order along;         ///< For reductions whose terms lie side by side.

    /// Left folds, with multiply and add rounded separately.
    static constexpr Policy reference() { return {}; }

    /// Fixed blocks that suit every vector width and thread count.
    static constexpr Policy checked_cpu() { return {true, {256, 1}, {4096, 16}}; }

    /// The order of a reduction whose terms lie `stride` elements apart.
    constexpr Order order(std::size_t stride) const { return stride == 1 ? along : across; }

    friend constexpr bool operator==(const Policy&, const Policy&) = default;
};

}  // namespace tenon
