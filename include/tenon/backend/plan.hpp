// Compiling a typed graph.
#pragma once

#include "tenon/backend/executable.hpp"
#include "tenon/ir/graph.hpp"

namespace tenon {

template <class Signature>
class Plan;

/// A graph, fused and scheduled for this machine. A call allocates nothing. One thread at a time may call it.
template <GraphResult Out, AnyTensor... In>
class Plan<Out(In...)> {
public:
    explicit Plan(const Graph<Out(In...)>& graph, const backend::Options& options = {})
        : executable_{graph.program(), options} {}

    Out operator()(const In&... inputs) {
        const std::array<const void*, sizeof...(In)> addresses{inputs.data()...};
        return detail::Results<Out>::from(executable_.run(addresses));
    }

    const std::vector<backend::AuditRow>& audit() const { return executable_.audit(); }
    std::string summary() const { return executable_.summary(); }

private:
    backend::Executable executable_;
};

template <class Out, class... In>
Plan<Out(In...)> compile(const Graph<Out(In...)>& graph, const backend::Options& options = {}) {
    return Plan<Out(In...)>{graph, options};
}

}  // namespace tenon
