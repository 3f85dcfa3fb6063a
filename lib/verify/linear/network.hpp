// A graph as linear bounds see it: layers of flat values, each between two affine functions of earlier layers.
// Everything here is plain data, for the SIMD sweep.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>

namespace tenon::verify::linear {

/// The sweep adds at most this many terms in a row before it adds that block to the total.
inline constexpr std::size_t sum_block = 64;
inline constexpr std::size_t most_planes = 5;

/// An element of a layer, and its part of the index of a weight.
struct Place {
    std::uint32_t element;
    std::uint32_t weight;
};

/// `count` places, `step` apart.
struct Stride {
    std::uint32_t count;
    Place step;
};

/// Results that share their terms. The weight between a result and a term is at the sum of their two indices.
struct Group {
    Place first_result;
    std::uint32_t first_run;  ///< In `Pattern::runs`.
    std::uint32_t last_run;
};

/// A matrix product or a convolution, in one direction.
struct Pattern {
    std::span<const Group> groups;
    std::span<const Place> runs;  ///< The first place of each run of terms.
    Stride results;
    Stride terms;
};

/// A layer's element, and the parent's element that it holds or adds.
struct Link {
    std::uint32_t own;
    std::uint32_t parent;
};

struct Edge {
    enum Kind : std::uint8_t { identity, links, weighted, sloped };

    Kind kind = identity;
    std::size_t parent = 0;
    std::span<const Link> pairs{};
    Pattern backward{};
    Pattern forward{};
    const float* weights = nullptr;
};

/// An intercept for each element, and a slope for each element and each `sloped` edge.
struct Plane {
    const float* intercept = nullptr;
    std::array<const float*, 2> slopes{};
};

/// The lower or the upper side of a layer. Any point between two neighbouring planes is a valid plane too.
struct Side {
    Plane chosen;
    std::size_t count = 0;
    std::array<Plane, most_planes> planes{};
    const float* position = nullptr;  ///< Of `chosen`, from 0 to count - 1.
};

/// The sides of a layer with one parent, where that parent is at most `pivot` and where it is at least `pivot`.
struct Halves {
    const float* pivot = nullptr;
    std::array<std::array<Side, 2>, 2> sides{};
};

struct Layer {
    std::size_t size = 0;
    std::size_t slot =
        0;  ///< Its first element in the workspace. A layer that only adds an intercept may share its parent's.
    std::size_t free_slot = 0;  ///< The same for the positions of its planes.
    std::size_t edge_count = 0;
    std::array<Edge, 2> edges{};
    std::array<Side, 2> sides{};        ///< Lower and upper. Without intercepts the layer is exact.
    const float* free = nullptr;        ///< Not 0 where the planes differ.
    const float* size_bound = nullptr;  ///< If set, 0 where the element is surely 0.
    const float* gap = nullptr;         ///< For a search: how far apart the sides of a free element are.
    const float* width = nullptr;       ///< And the width of its parent, if it has only one.
    const Halves* halves = nullptr;
};

/// Lower bounds on a few linear functions of one layer, one in each SIMD lane. Layer 0 is the input.
struct Sweep {
    std::span<const Layer> layers;  ///< Up to the one that is bounded.
    std::size_t slots;
    std::size_t free_slots;
    std::size_t largest;  ///< The size of the largest layer.

    /// Each row is a function and its negation: an element if `elements` is set, and else a row of `weights`.
    std::size_t rows;
    const std::uint32_t* elements;
    const float* weights;

    std::size_t iterations;  ///< Of gradient ascent on the positions of the planes.
    const float* centre;     ///< Set if the region is also a Euclidean ball.
    double radius;

    std::byte* workspace;
    double* results;                ///< Two for each row. One that is not finite means nothing.
    const std::atomic<bool>* stop;  ///< If it is set and true, the ascent ends early.
};

struct Duals;
struct Tangents;

struct SweepKernel {
    std::size_t lanes;
    std::size_t most_rows;
    std::size_t (*workspace_bytes)(const Sweep&);
    void (*run)(const Sweep&);
    void (*argue)(const Sweep&, const Duals&);  ///< For up to twice `most_rows` lanes.
    void (*spread)(const Sweep&, const Tangents&);
};

}  // namespace tenon::verify::linear
