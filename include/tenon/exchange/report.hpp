// A graph and a property as one self-contained HTML page.
#pragma once

#include "tenon/verify/prove.hpp"

namespace tenon::report {

struct Options {
    std::string title = "Tenon report";
    double timeout = 20;  ///< In seconds: for the verdict, again for the map, and again for the widths.
    /// The two inputs of the map, in row-major order. By default they are those with the widest ranges.
    std::optional<std::array<std::size_t, 2>> inputs{};
    backend::Options backend{};
};

/// Writes the verdict with its map, the widths of the bounds by layer, and the graph with its certificate's rows. It
/// replaces the file in one step, and returns the verdict. The graph has one input and one output.
verify::Status write(const Program& program, const verify::Property& property, const Path& path,
                     const Options& options = {});

template <verify::Float32Tensor Out, verify::Float32Tensor In, verify::Claim F>
verify::Status write(const Graph<Out(In)>& graph, const verify::Box<In>& region, const F& claim, const Path& path,
                     const Options& options = {}) {
    return write(graph.program(), verify::property_of(graph, region, claim), path, options);
}

}  // namespace tenon::report
