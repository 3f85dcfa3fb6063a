// Making and checking certificates. One covers the exact graph and its executions under one profile, on every
// binary32 value of its sources.
#pragma once

#include "tenon/cert/checked.hpp"

namespace tenon::cert {

/// Fails, naming the node, where a source is malformed, repeated, missing or not a source; where the registry has no
/// contract; where the profile's gate refuses a kernel; and where no finite bound holds.
Certificate generate(const Program& program, std::span<const Source> sources, const backend::Profile& profile,
                     const Registry& registry = Registry::standard());

/// Rebuilds the certificate and compares every field, numbers bit for bit. One from older rules passes if today's rows
/// imply its own. Fails, naming the first difference.
Checked check(const Certificate& claimed, const Program& program, std::span<const Source> sources,
              const backend::Profile& profile, const Registry& registry = Registry::standard());

/// With a region for each input, and exact weights.
inline Certificate generate(const Program& program, std::span<const verify::Ends> regions,
                            const backend::Profile& profile, const Registry& registry = Registry::standard()) {
    return generate(program, input_sources(program, regions), profile, registry);
}

inline Checked check(const Certificate& claimed, const Program& program, std::span<const verify::Ends> regions,
                     const backend::Profile& profile, const Registry& registry = Registry::standard()) {
    return check(claimed, program, input_sources(program, regions), profile, registry);
}

/// For a typed graph, with its sources.
template <class Signature>
Certificate generate(const Graph<Signature>& graph, const Sources& sources, const backend::Profile& profile,
                     const Registry& registry = Registry::standard()) {
    return generate(graph.program(), sources, profile, registry);
}

template <class Signature>
Checked check(const Certificate& claimed, const Graph<Signature>& graph, const Sources& sources,
              const backend::Profile& profile, const Registry& registry = Registry::standard()) {
    return check(claimed, graph.program(), sources, profile, registry);
}

/// For a typed graph with one input, with its region.
template <class Out, verify::Float32Tensor In>
Certificate generate(const Graph<Out(In)>& graph, const verify::Box<In>& region, const backend::Profile& profile,
                     const Registry& registry = Registry::standard()) {
    return generate(graph, input_sources(graph, region), profile, registry);
}

template <class Out, verify::Float32Tensor In>
Checked check(const Certificate& claimed, const Graph<Out(In)>& graph, const verify::Box<In>& region,
              const backend::Profile& profile, const Registry& registry = Registry::standard()) {
    return check(claimed, graph, input_sources(graph, region), profile, registry);
}

}  // namespace tenon::cert
