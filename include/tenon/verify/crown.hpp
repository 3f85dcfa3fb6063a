// Bounds by linear relaxation. They cover what interval bounds cover, and are never wider.
#pragma once

#include <optional>

#include "tenon/verify/ibp.hpp"

namespace tenon::verify {

/// The points within Euclidean distance `radius` of `centre`.
template <Float32Tensor X>
struct L2Ball {
    X centre;
    double radius = 0;
};
template <class X>
L2Ball(X, double) -> L2Ball<X>;

/// The linear bounds of an untyped graph with one input, compiled once for many regions. One thread at a time may
/// call it.
class CrownPlan {
public:
    struct Options {
        std::size_t iterations = 0;    ///< Of gradient ascent on the slopes, for each bound. 0 is plain CROWN.
        bool balls = false;            ///< Whether regions are Euclidean balls, for which more nodes get linear bounds.
        std::optional<NodeId> node{};  ///< The node to bound; by default the graph's one output.
        backend::Options backend{};
    };

    /// The iterations of `alpha_crown`.
    static constexpr std::size_t alpha_iterations = 20;

    CrownPlan(const Program& program, const Options& options);
    CrownPlan(CrownPlan&&) noexcept;
    CrownPlan& operator=(CrownPlan&&) noexcept;
    ~CrownPlan();

    /// The bounds of the node, or of `weights` [n, elements] times the flattened node, in exact arithmetic.
    Ends operator()(const Ends& region, const Array& weights = {});
    Ends operator()(const Array& centre, double radius, const Array& weights = {});

private:
    class State;
    std::unique_ptr<State> state_;
};

namespace detail {

template <class X>
Ends run(CrownPlan& plan, const Box<X>& region, const Array& weights) {
    return plan(Ends::of(region), weights);
}
template <class X>
Ends run(CrownPlan& plan, const L2Ball<X>& region, const Array& weights) {
    return plan(region.centre.array(), region.radius, weights);
}

template <class R, class In>
concept RegionOf = std::same_as<R, Box<In>> || std::same_as<R, L2Ball<In>>;

/// The typed calls of one method. A region is a `Box` or an `L2Ball`.
struct LinearMethod {
    std::size_t iterations;

    /// Bounds on each output.
    template <Float32Tensor Out, Float32Tensor In, RegionOf<In> Region>
    Box<Out> operator()(const Graph<Out(In)>& graph, const Region& region) const {
        return (*this)(graph, std::vector{region})[0];
    }

    /// The same for many regions, with one compilation.
    template <Float32Tensor Out, Float32Tensor In, RegionOf<In> Region>
    std::vector<Box<Out>> operator()(const Graph<Out(In)>& graph, const std::vector<Region>& regions) const {
        CrownPlan plan{graph.program(), {iterations, std::same_as<Region, L2Ball<In>>}};
        std::vector<Box<Out>> bounds;
        for (const Region& region : regions) bounds.push_back(run(plan, region, {}).template as<Out>());
        return bounds;
    }

    /// Bounds on `weights` times the flattened outputs.
    template <Float32Tensor Out, Float32Tensor In, RegionOf<In> Region, std::size_t Count>
    Box<Tensor<float, Count>> operator()(const Graph<Out(In)>& graph, const Region& region,
                                         const Tensor<float, Count, Out::size()>& weights) const {
        CrownPlan plan{graph.program(), {iterations, std::same_as<Region, L2Ball<In>>}};
        return run(plan, region, weights.array()).template as<Tensor<float, Count>>();
    }
};

}  // namespace detail

/// `crown(graph, region)`, `crown(graph, regions)` or `crown(graph, region, weights)`.
inline constexpr detail::LinearMethod crown{0};

/// The same, with the slopes of the relaxations optimised for each bound, the intermediate ones included.
inline constexpr detail::LinearMethod alpha_crown{CrownPlan::alpha_iterations};

}  // namespace tenon::verify
