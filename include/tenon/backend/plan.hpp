// Compiling a typed graph.
#pragma once

#include "tenon/backend/executable.hpp"
#include "tenon/ir/graph.hpp"

namespace tenon {
namespace detail {

/// Whether the results of a graph hold their elements themselves, so that a call can write them where they lie.
template <class Out>
inline constexpr bool lies_inline = is_inline<typename Out::value_type, Out::size()>;
template <class... Outs>
inline constexpr bool lies_inline<std::tuple<Outs...>> = std::conjunction_v<std::bool_constant<lies_inline<Outs>>...>;

template <AnyTensor... Outs>
std::array<void*, sizeof...(Outs)> addresses_of(Outs&... results) {
    return {const_cast<typename Outs::value_type*>(results.data())...};
}
template <AnyTensor... Outs>
auto addresses_of(std::tuple<Outs...>& results) {
    return std::apply([](auto&... each) { return addresses_of(each...); }, results);
}

}  // namespace detail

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
        if constexpr (detail::lies_inline<Out>) {
            Out results;
            executable_.run(addresses, detail::addresses_of(results));
            return results;
        } else {
            return detail::Results<Out>::from(executable_.run(addresses));
        }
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
