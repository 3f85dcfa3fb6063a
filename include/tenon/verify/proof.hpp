// Proofs that a property holds, and checking them without a search.
#pragma once

#include "tenon/files/path.hpp"
#include "tenon/verify/condition.hpp"

namespace tenon::verify {

/// What a verdict is about.
enum class Semantics : std::uint8_t {
    binary32,  ///< The exact network, and every binary32 execution that bounds cover.
    real,      ///< The exact network alone.
};

/// A search tree with its slopes and multipliers. Nothing in it is trusted until `check` accepts it.
struct Proof {
    static constexpr int format_version = 1;
    static constexpr std::size_t size_limit = std::size_t{1} << 30;

    Semantics semantics = Semantics::binary32;
    bool splits_neurons = false;
    std::string graph;  ///< SHA-256 digests, in hexadecimal.
    std::string weights;
    std::string property;
    std::string tree;

    /// Replaces the file in one step.
    void save(const Path& path) const;
    static Proof load(const Path& path);
    /// Whether a file begins as a proof does.
    static bool is_in(const Path& path);
};

/// What an accepted proof had.
struct ProofSize {
    std::size_t leaves = 0;
    std::size_t bounds = 0;
};

/// Confirms that the leaves cover every region and case, and recomputes each one's bound. Otherwise it fails with the
/// reason. A proof for the exact network alone is refused unless `semantics` asks for no more.
ProofSize check(const Proof& proof, const Program& program, const Property& property,
                Semantics semantics = Semantics::binary32);

template <Float32Tensor Out, Float32Tensor In, Claim F>
ProofSize check(const Proof& proof, const Graph<Out(In)>& graph, const Box<In>& region, const F& claim,
                Semantics semantics = Semantics::binary32) {
    return check(proof, graph.program(), property_of(graph, region, claim), semantics);
}

}  // namespace tenon::verify
