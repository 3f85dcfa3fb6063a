// Deciding a property: a gradient attack, and then branch and bound.
#pragma once

#include <functional>
#include <optional>

#include "tenon/backend/executable.hpp"
#include "tenon/verify/proof.hpp"

namespace tenon::verify {

enum class Status : std::uint8_t { holds, violated, unknown, timeout };

/// How far a search has come.
struct Progress {
    double seconds = 0;
    std::size_t domains = 0;  ///< The parts of the region that it has bounded.
    double proved = 0;        ///< The share of the search tree that is closed, from 0 to 1.
    std::size_t moved = 0;    ///< The domains that went from one rank to another, and their bytes.
    std::size_t moved_bytes = 0;
};

/// What to cut a region along. `automatic` takes the inputs where few of them vary, and else the neurons.
enum class Splitting : std::uint8_t { automatic, inputs, neurons };

struct ProveOptions {
    double timeout = 300;  ///< In seconds. It may be infinite.
    bool attack = true;
    Semantics semantics = Semantics::binary32;
    bool proof = false;  ///< Whether to keep a proof of a property that holds.
    Splitting splitting = Splitting::automatic;
    std::uint64_t seed = 0;
    std::size_t memory = std::size_t{1} << 30;  ///< Past this many bytes of waiting domains, it searches depth first.
    /// Called on the caller's thread, about twenty times a second. If it returns false, the verdict is `unknown`.
    std::function<bool(const Progress&)> watch{};
    backend::Options backend{};
    /// Whether the ranks of an `mpirun` share the search. All must then make the same call. Rank 0 gets the proof.
    bool share = false;
};

/// A verdict but for its witness.
struct Finding : Progress {
    Status status = Status::unknown;
    std::string reason{};  ///< Of `unknown` and `timeout`.
    std::optional<Proof> proof{};
};

/// A witness lies inside the region, exactly. It breaks the property on Tenon's Plan, or under `Semantics::real` on the
/// exact network. `outputs` are the Plan's.
template <class In = Array, class Out = Array>
struct Verdict : Finding {
    std::optional<In> counterexample{};
    std::optional<Out> outputs{};
};

/// Decides properties of an untyped graph with one input and one output. It compiles the graph again only when the
/// sums in the constraints change, so properties that differ in their boxes and limits are cheap. One thread at a time
/// may call it.
class Prover {
public:
    explicit Prover(const Program& program, ProveOptions options = {});
    Prover(Prover&&) noexcept;
    Prover& operator=(Prover&&) noexcept;
    ~Prover();

    Verdict<> operator()(const Property& property);
    /// The same, with another timeout.
    Verdict<> operator()(const Property& property, double timeout);

private:
    class State;
    std::unique_ptr<State> state_;
};

/// Whether `claim` holds for every input in `region`.
template <Float32Tensor Out, Float32Tensor In, Claim F>
Verdict<In, Out> prove(const Graph<Out(In)>& graph, const Box<In>& region, const F& claim,
                       const ProveOptions& options = {}) {
    Verdict<> found = Prover{graph.program(), options}(property_of(graph, region, claim));
    Verdict<In, Out> verdict{std::move(static_cast<Finding&>(found))};
    if (found.counterexample) verdict.counterexample = In::from(*found.counterexample);
    if (found.outputs) verdict.outputs = Out::from(*found.outputs);
    return verdict;
}

}  // namespace tenon::verify
