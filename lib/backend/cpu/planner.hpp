// From a graph to a schedule.
#pragma once

#include <map>

#include "backend/cpu/steps.hpp"
#include "tenon/backend/profile.hpp"

namespace tenon::backend::cpu {

/// The same graph with the primitives that the profile runs as others replaced by those.
Program expand(const Program& program, const Profile& profile);

/// Visits the nodes in order. Views cost nothing; elementwise nodes collect in open chains, each with at most one
/// matrix product at its head, and a chain becomes a step when something else needs one of its values. Steps that
/// depend on no input run at once.
class Planner {
public:
    Planner(const Program& program, const Profile& profile, const Target& target, std::size_t threads);

    Schedule plan() &&;

private:
    struct Chain {
        std::vector<NodeId> members;  ///< In graph order.
        std::optional<NodeId> head;
    };

    // planner.cpp: one node at a time.
    void visit(NodeId id);
    void place_source(NodeId id);
    void place_view(NodeId id);
    void place_copy(NodeId id);
    void place_reduction(NodeId id);
    void place_convolution(NodeId id);
    void place_reference(NodeId id);
    BufferId place_output(NodeId id);

    /// The node's value in memory, and the same in row-major order.
    const View& view(NodeId id);
    View dense(NodeId id);
    /// A new row-major buffer for a value like the node's.
    View allocate(NodeId id);
    BufferId new_buffer(std::size_t bytes, bool constant);
    void copy(NodeId id, const View& from, const View& to);
    void emit(std::unique_ptr<Step> step);
    const Kernels& kernels(NodeId id) const;
    const ir::Arithmetic& arithmetic(NodeId id) const;

    // fusion.cpp: chains.
    void open_product(NodeId id);
    void join(NodeId id);
    bool suits_head(NodeId head, NodeId member) const;
    void close(std::size_t chain);
    std::vector<Term> terms_of(const Chain& chain);
    std::unique_ptr<Step> product(NodeId head, const std::vector<Term>& terms);
    BufferId packed(NodeId right, bool transposed);

    const Program* program_;
    Profile profile_;
    const Target* target_;
    std::size_t threads_;

    Schedule schedule_;
    std::vector<std::byte*> addresses_;  ///< Of the constant buffers.
    std::vector<std::size_t> uses_;
    std::vector<bool> constant_;
    std::vector<std::optional<View>> views_;
    std::vector<std::optional<std::size_t>> chain_of_;
    std::vector<Chain> chains_;
    std::map<std::pair<NodeId, bool>, BufferId> packed_;
};

}  // namespace tenon::backend::cpu
