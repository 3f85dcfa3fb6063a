// Telling the nodes with a row for each sample by their shapes, and rewriting those that mix samples.
#include "train/partition.hpp"

#include "ir/rewrite.hpp"
#include "tenon/ops/primitives.hpp"

namespace tenon::train {
namespace {

constexpr Fold of_partial_sums{std::numeric_limits<std::size_t>::max(), -0.0};  // -0 + x is x

std::size_t first_difference(const Dims& a, const Dims& b) {
    return static_cast<std::size_t>(std::mismatch(a.begin(), a.end(), b.begin()).first - a.begin());
}

/// Whether the nodes differ at most in the length of one axis, and that by the ratio of the samples.
bool correspond(const Node& whole, const Node& own, const Share& share) {
    const Dims& a = whole.type.dims;
    const Dims& b = own.type.dims;
    if (whole.op.name() != own.op.name() || whole.parents != own.parents || a.rank != b.rank) return false;
    const std::size_t axis = first_difference(a, b);
    return axis == a.rank || (!whole.has_value() && a[axis] % share.count == 0 &&
                              b == a.with(axis, a[axis] / share.count * share.size()));
}

class Rewriter {
public:
    Rewriter(const Program& whole, const Program& own, std::size_t ranks, const Share& share, const Policy& policy)
        : whole_{whole},
          own_{own},
          ranks_{ranks},
          share_{share},
          policy_{policy},
          wholes_(whole.nodes.size()),
          shares_(wholes_.size()) {}

    Partition run() {
        for (const NodeId id : whole_.inputs) wholes_[id] = builder_.input(whole_.nodes[id].type);
        for (std::size_t i = 0; i < whole_.inputs.size(); ++i) {
            const NodeId id = whole_.inputs[i];
            if (is_shared(id)) shares_[id] = extra({i}, own_.nodes[id].type);
        }
        for (NodeId id = 0; id < whole_.nodes.size(); ++id) {
            const Node& node = whole_.nodes[id];
            if (node.op.is<source::Input>()) continue;
            std::vector<Value> parents;
            if (is_shared(id)) {
                for (const NodeId parent : node.parents)
                    parents.push_back(is_shared(parent) ? shares_[parent] : wholes_[parent]);
                shares_[id] = ir::copy_node(builder_, own_.nodes[id], parents);
            } else if (wholes_[id] = relayed(node); !wholes_[id]) {
                for (const NodeId parent : node.parents) parents.push_back(whole(parent));
                wholes_[id] = ir::copy_node(builder_, node, parents);
            }
        }
        std::vector<Value> results;
        for (const NodeId id : whole_.outputs) results.push_back(whole(id));
        results.insert(results.end(), operands_.begin(), operands_.end());
        return {builder_.finish(results), extras_};
    }

private:
    std::size_t axis_of(NodeId id) const {
        return first_difference(whole_.nodes[id].type.dims, own_.nodes[id].type.dims);
    }
    bool is_shared(NodeId id) const { return axis_of(id) < whole_.nodes[id].type.dims.rank; }

    Value extra(const Partition::Extra& from, const Type& type) {
        extras_.push_back(from);
        return builder_.input(type);
    }
    Value exchanged(const std::vector<Value>& rows, const Dims& result, std::optional<Fold> fold) {
        const std::size_t source = whole_.outputs.size() + operands_.size();
        operands_.insert(operands_.end(), rows.begin(), rows.end());
        return extra({source, true, fold, rows.size()}, {rows[0].dtype(), result});
    }

    /// The node for all samples.
    Value whole(NodeId id) {
        if (wholes_[id]) return wholes_[id];
        const Node& node = whole_.nodes[id];
        if (is_view(node)) return wholes_[id] = ir::copy_node(builder_, node, {whole(node.parents[0])});
        const std::size_t axis = axis_of(id);
        const Dims& dims = node.type.dims;
        const Dims swap = Dims::iota(dims.rank).with(0, axis).with(axis, 0);
        const Value rows = dyn::permute(shares_[id], swap);
        return wholes_[id] = dyn::permute(exchanged({rows}, rows.dims().with(0, dims[axis]), {}), swap);
    }

    /// The node as a relayed fold, or no value.
    Value relayed(const Node& node) {
        const Dims& dims = node.type.dims;
        const auto is_native = node.type.dtype == dtype_of<float> || node.type.dtype == dtype_of<double>;
        if (!is_native || node.is_source() || dims.size() == 0 ||
            !std::ranges::all_of(node.parents, [&](NodeId id) { return is_shared(id); }))
            return {};
        const Value& a = shares_[node.parents[0]];
        const Value& b = shares_[node.parents.back()];
        if (node.op.is<prim::Sum>() && node.op.as<prim::Sum>().first == 0 && axis_of(node.parents[0]) == 0) {
            const Order order = node.op.as<prim::Sum>().order(policy_, a.dims());
            if (order.lanes == 1) return relayed_sum(node, a, order.block);
        }
        if (node.op.is<prim::Conv>() && a.rank() > 3 && axis_of(node.parents[0]) == 0 &&
            axis_of(node.parents[1]) == 0) {
            // The gradient of the weights folds each image, and then the images. Its kernel puts the channels last.
            // The first rank has no total to wait for, so its images are one part.
            const std::size_t images = a.dims().size(0, a.rank() - 3);
            const std::size_t run = share_.first == 0 ? images : 1;
            const auto image = [&](const Value& x, std::size_t i) {
                return dyn::slice(dyn::reshape(x, Dims{images} + x.dims().sub(x.rank() - 3)), 0, i, run);
            };
            std::vector<Value> parts;
            for (std::size_t i = 0; i < images; i += run)
                parts.push_back(dyn::permute(dyn::apply(node.op, {image(a, i), image(b, i)}), {2, 3, 1, 0}));
            return dyn::permute(exchanged(parts, parts[0].dims(), of_partial_sums), {3, 2, 0, 1});
        }
        if (node.op.is<prim::Matmul>() && !node.op.as<prim::Matmul>().transposed && a.rank() == 2 && b.rank() == 2 &&
            holds_whole_blocks(b.dims()[0] / share_.size())) {
            return exchanged({ir::block_products(a, b, policy_.across.block)}, dims, of_partial_sums);
        }
        return {};
    }

    Value relayed_sum(const Node& node, const Value& own, std::size_t block) {
        const Dims& dims = node.type.dims;
        const bool one_run = whole_.nodes[node.parents[0]].type.dims.size() <= block * dims.size();
        const Value rows = share_.first == 0 && one_run ? dyn::apply(node.op, {own}) : own;
        return exchanged({rows}, dims, Fold{block, 0});
    }

    /// Whether each rank's terms of a product, at `terms` a sample, are whole blocks.
    bool holds_whole_blocks(std::size_t terms) const {
        for (std::size_t rank = 0; rank < ranks_; ++rank) {
            if (Share::of(rank, ranks_, share_.count).last * terms % policy_.across.block != 0) return false;
        }
        return terms > 0;
    }

    const Program& whole_;
    const Program& own_;
    std::size_t ranks_;
    Share share_;
    Policy policy_;

    Builder builder_;
    std::vector<Value> wholes_;
    std::vector<Value> shares_;
    std::vector<Value> operands_;
    std::vector<Partition::Extra> extras_;
};

}  // namespace

bool is_view(const Node& node) {
    return node.op.is<prim::Alias, prim::Detach, prim::Reshape, prim::Permute, prim::Broadcast>();
}

std::optional<Partition> partition(const Program& whole, const Program& own, std::size_t ranks, const Share& share,
                                   const Policy& policy) {
    const auto same = [&](const Node& a, const Node& b) { return correspond(a, b, share); };
    if (whole.inputs != own.inputs || !std::ranges::equal(whole.nodes, own.nodes, same)) return std::nullopt;
    return Rewriter{whole, own, ranks, share, policy}.run();
}

}  // namespace tenon::train
