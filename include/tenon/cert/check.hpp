// Making and checking certificates. One covers the exact graph and its executions under one profile, on every
// binary32 input in a region.
#pragma once

#include "tenon/cert/certificate.hpp"
#include "tenon/ir/graph.hpp"
#include "tenon/verify/box.hpp"

namespace tenon::cert {

/// A certificate that `check` has rebuilt. Nothing else makes one.
class Checked {
public:
    const Certificate& certificate() const { return certificate_; }

    /// The range of all outputs, and a bound on |computed - exact| at any of them.
    Range range() const;
    float round_off() const;

private:
    friend Checked check(const Certificate&, const Program&, std::span<const verify::Ends>, const backend::Profile&);
    Checked(Certificate certificate, std::vector<NodeId> outputs)
        : certificate_{std::move(certificate)}, outputs_{std::move(outputs)} {}

    Certificate certificate_;
    std::vector<NodeId> outputs_;
};

/// For an untyped graph, with a region for each input. Fails, naming the node, where no finite bound holds.
Certificate generate(const Program& program, std::span<const verify::Ends> regions, const backend::Profile& profile);

/// Rebuilds the certificate and compares every field, numbers bit for bit. Fails, naming the first difference.
Checked check(const Certificate& claimed, const Program& program, std::span<const verify::Ends> regions,
              const backend::Profile& profile);

template <class Out, verify::Float32Tensor In>
Certificate generate(const Graph<Out(In)>& graph, const verify::Box<In>& region, const backend::Profile& profile) {
    return generate(graph.program(), std::array{verify::Ends::of(region)}, profile);
}

template <class Out, verify::Float32Tensor In>
Checked check(const Certificate& claimed, const Graph<Out(In)>& graph, const verify::Box<In>& region,
              const backend::Profile& profile) {
    return check(claimed, graph.program(), std::array{verify::Ends::of(region)}, profile);
}

}  // namespace tenon::cert
