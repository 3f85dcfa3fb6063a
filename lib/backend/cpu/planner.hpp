// From a graph to a schedule.
#pragma once

#include <map>
#include <set>

#include "backend/cpu/axes.hpp"
#include "backend/cpu/steps.hpp"
#include "tenon/backend/profile.hpp"

namespace tenon::backend::cpu {

/// Visits the nodes in order. Views cost nothing; elementwise nodes collect in open chains, each with at most one
/// product at its head, and a chain becomes a step when something else needs one of its values. A result keeps the
/// order of axes that its operands have in memory. Steps that depend on no input run at once.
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
    void place_reference(NodeId id);
    /// In a buffer that no input or other output has `taken`.
    BufferId place_output(NodeId id, std::set<BufferId>& taken);

    /// The node's value in memory; the same without gaps, with its axes in the given order; and in row-major order.
    const View& view(NodeId id);
    View arranged(NodeId id, const Dims& order);
    View dense(NodeId id) { return arranged(id, Dims::iota(dims_of(id).rank)); }
    /// The same in another shape. It is copied only if strides cannot express that.
    View reshaped(NodeId id, const Dims& dims);
    /// A new buffer with the node's element type, which is constant if the node is.
    View allocate(NodeId id, const Layout& layout);
    View allocate(NodeId id) { return allocate(id, Layout::dense(dims_of(id))); }
    BufferId new_buffer(std::size_t bytes, bool constant);
    /// A transfer that fills `to` with zeros.
    Transfer zeros(const Layout& to);
    void emit(std::unique_ptr<Step> step);
    const Dims& dims_of(NodeId id) const { return program_->nodes[id].type.dims; }
    const Kernels& kernels(NodeId id) const;
    const ir::Arithmetic& arithmetic(NodeId id) const;

    // fusion.cpp: chains.
    void open_product(NodeId id);
    void join(NodeId id);
    void close(std::size_t chain);
    Dims common_order(const Chain& chain) const;
    View load(NodeId id, const Terms& terms, const Dims& dims, const Dims& order, bool headed);
    Terms terms_of(const Chain& chain);
    std::unique_ptr<Step> product(NodeId head, const Terms& terms);
    bool is_sparse(NodeId left, NodeId weights, const Right& right) const;
    /// `matrices` of the node's value, packed unless the kernel can read them as they are, or they are read `once`.
    Right right_operand(NodeId id, const View& matrices, bool once = false);

    // copies.cpp.
    void place_copy(NodeId id);
    void place_indexing(NodeId id);
    void find_mosaics();
    void place_mosaic(NodeId id, const std::vector<NodeId>& pieces);

    // reductions.cpp.
    void place_reduction(NodeId id);
    /// Places the sum of each row's squared deviations from a value of its own, if the node is that.
    bool place_deviations(NodeId id);
    /// The factors of a product that a sum can take as they are; or else the node itself.
    std::vector<NodeId> factors_of(NodeId id);
    /// Folds the middle axis of `in` into the node's buffer.
    void fold(NodeId id, std::span<const View> in, bool in_lanes);

    // spatial.cpp: convolutions and windows.
    void place_convolution(NodeId id);
    void place_unfolding(NodeId id, const prim::Conv& conv);
    void place_windows(NodeId id);
    /// With its channels innermost if the convolution is `depthwise`.
    View padded(NodeId id, const Window& window, bool depthwise);
    std::unique_ptr<Step> convolution(NodeId head, const Terms& terms);

    const Program* program_;
    Profile profile_;
    const Target* target_;
    std::size_t threads_;

    Schedule schedule_;
    std::vector<std::byte*> addresses_;  ///< Of the constant buffers.
    std::vector<std::size_t> uses_;
    std::map<std::pair<NodeId, bool>, std::size_t>
        products_;  ///< How many have a node on the right, transposed or not.
    std::vector<bool> constant_;
    std::vector<bool> is_output_;
    std::vector<std::optional<View>> views_;
    std::vector<std::optional<std::size_t>> chain_of_;
    std::vector<bool> awaits_sum_;  ///< A product that only a sum reads is placed when that is.
    /// The sums of embeddings that do not overlap, as in the gradient of slices, with those. Their parts have none.
    std::map<NodeId, std::vector<NodeId>> mosaics_;
    std::vector<Chain> chains_;

    // Copies of a node's value that later nodes may share.
    std::multimap<NodeId, View> arranged_;
    std::multimap<NodeId, std::pair<Layout, Right>> packed_;
    std::map<std::array<std::size_t, 6>, View> padded_;  ///< By node, padding and order.
};

}  // namespace tenon::backend::cpu
