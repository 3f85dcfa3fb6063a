// The part of a graph under construction that a transform works on.
#pragma once

#include "tenon/graph/value.hpp"

namespace tenon::autograd {

/// The nodes that lie on a path from an input to an output.
///
/// Nodes that apply one operation to the same values count as one, the earliest. So a sweep visits repeated work once,
/// and n sweeps in one direction meet a number of nodes that is polynomial in n. An input or an alias is only itself.
class Paths {
public:
    /// A derivative flows through real nodes alone.
    enum class Through : std::uint8_t { reals, any };

    /// `others` are further values that `first` will be asked for.
    Paths(std::span<const Value> outputs, std::span<const Value> inputs, std::span<const Value> others = {},
          Through through = Through::reals);

    const Builder& builder() const { return builder_; }
    /// One more than the last node concerned.
    std::size_t size() const { return first_.size(); }
    /// Parents first, and without the inputs.
    const std::vector<NodeId>& inner() const { return inner_; }

    /// The earliest node that is the same as this one.
    Value first(const Value& value) const { return builder_[first_[value.id()]]; }
    std::vector<Value> parents(NodeId id) const;
    bool depends_on_input(const Value& value) const { return active_[first_[value.id()]]; }

private:
    void find_repeats();
    void list_inner(std::span<const Value> outputs, std::vector<std::size_t> height);

    Builder builder_;
    std::vector<NodeId> first_;
    std::vector<bool> active_;
    std::vector<NodeId> inner_;
};

}  // namespace tenon::autograd
