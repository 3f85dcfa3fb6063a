// A graph as a C++ header for firmware.
#pragma once

#include "tenon/backend/profile.hpp"
#include "tenon/files/path.hpp"
#include "tenon/ir/graph.hpp"

namespace tenon::firmware {

struct Options {
    std::string name = "network";  ///< Of the header's namespace.
    backend::Profile profile = backend::Profile::checked_cpu();
};

/// What a header costs its target.
struct Footprint {
    std::size_t weight_bytes = 0;
    std::size_t workspace_bytes = 0;  ///< Without padding.
};

/// Writes a header that gives the bits of a Plan under the same profile, replacing the file in one step.
/// Fails, naming the node, at a user's primitive or an element type that is not built in.
Footprint emit(const Program& program, const Path& path, const Options& options = {});

template <class Signature>
Footprint emit(const Graph<Signature>& graph, const Path& path, const Options& options = {}) {
    return emit(graph.program(), path, options);
}

}  // namespace tenon::firmware
