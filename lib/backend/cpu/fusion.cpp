// Collecting elementwise nodes into chains, behind a matrix product where there is one.
#include "backend/cpu/planner.hpp"

namespace tenon::backend::cpu {
namespace {

/// Longer chains gain nothing, and their tiles would crowd the cache.
constexpr std::size_t longest_chain = 96;

/// The number of leading axes that count a product's matrices.
std::size_t batch_axes(const Program& program, NodeId product) {
    return program.nodes[program.nodes[product].parents[1]].type.dims.rank - 2;
}

}  // namespace

void Planner::open_product(NodeId id) {
    for (const NodeId parent : program_->nodes[id].parents) view(parent);
    chain_of_[id] = chains_.size();
    chains_.push_back({{id}, id});
}

void Planner::join(NodeId id) {
    const std::vector<NodeId>& parents = program_->nodes[id].parents;
    // Close the parents' chains that cannot merge, until the rest can. An open chain reads only values in memory,
    // so merging makes no cycle.
    for (;;) {
        std::vector<std::size_t> open;
        Chain merged{{id}, {}};
        std::optional<std::size_t> misfit;
        for (const NodeId parent : parents) {
            const auto index = chain_of_[parent];
            if (!index || std::ranges::find(open, *index) != open.end()) continue;
            const Chain& chain = chains_[*index];
            const bool too_long = merged.members.size() + chain.members.size() > longest_chain;
            if (constant_[parent] != constant_[id] || (chain.head && merged.head) || too_long) misfit = index;
            if (chain.head) merged.head = chain.head;
            merged.members.insert(merged.members.end(), chain.members.begin(), chain.members.end());
            open.push_back(*index);
        }
        if (!misfit && merged.head &&
            !std::ranges::all_of(merged.members, [&](NodeId member) { return suits_head(*merged.head, member); })) {
            misfit = chain_of_[*merged.head];
        }
        if (misfit) {
            close(*misfit);
            continue;
        }
        std::ranges::sort(merged.members);
        for (const std::size_t index : open) chains_[index] = {};
        for (const NodeId member : merged.members) chain_of_[member] = chains_.size();
        chains_.push_back(std::move(merged));
        return;
    }
}

/// Whether the values that `member` loads step evenly through the rows of the product `head`.
bool Planner::suits_head(NodeId head, NodeId member) const {
    return member == head || std::ranges::all_of(program_->nodes[member].parents, [&](NodeId parent) {
               const std::optional<View>& from = views_[parent];
               return !from || from->layout.merged_stride(batch_axes(*program_, head), from->layout.dims.rank - 1);
           });
}

void Planner::close(std::size_t chain) {
    const Chain closing = std::exchange(chains_[chain], {});
    for (const NodeId member : closing.members) chain_of_[member].reset();
    const NodeId first = closing.members.front();
    const std::vector<Term> terms = terms_of(closing);
    emit(closing.head ? product(*closing.head, terms)
                      : map_step(kernels(first), program_->nodes[first].type.dims, terms));
}

/// The chain's values. Those that anything outside it uses get a buffer.
std::vector<Term> Planner::terms_of(const Chain& chain) {
    std::map<NodeId, std::size_t> inner_uses;
    for (const NodeId member : chain.members) {
        for (const NodeId parent : program_->nodes[member].parents) ++inner_uses[parent];
    }

    std::vector<Term> terms;
    std::map<NodeId, std::size_t> term_of;
    const auto add = [&](NodeId member, Term term) {
        if (uses_[member] > inner_uses[member]) term.store = views_[member] = allocate(member);
        term_of[member] = terms.size();
        terms.push_back(std::move(term));
    };
    if (chain.head) add(*chain.head, {});
    for (const NodeId member : chain.members) {
        if (member == chain.head) continue;
        const Node& node = program_->nodes[member];
        Term term{.kernel = kernels(member).map[prim::Functions::find(node.op)]};
        for (const NodeId parent : node.parents) {
            if (term_of.try_emplace(parent, terms.size()).second) terms.push_back({.load = view(parent)});
            term.operands.push_back(term_of[parent]);
        }
        add(member, std::move(term));
    }
    return terms;
}

std::unique_ptr<Step> Planner::product(NodeId head, const std::vector<Term>& terms) {
    const Node& node = program_->nodes[head];
    const Dims& dims = node.type.dims;
    const std::size_t batch = batch_axes(*program_, head);
    View left = view(node.parents[0]);
    const Dims matrices = dims.sub(0, batch) + Dims{dims.size(batch, dims.rank - 1), left.layout.dims.back()};
    if (!left.layout.reshaped(matrices)) left = dense(node.parents[0]);
    left.layout = left.layout.reshaped(matrices).value();
    const BufferId right = packed(node.parents[1], node.op.as<prim::Matmul>().transposed);
    return product_step(kernels(head), left, right, dims.back(), terms, dims.rank - 1, threads_);
}

BufferId Planner::packed(NodeId right, bool transposed) {
    if (const auto found = packed_.find({right, transposed}); found != packed_.end()) return found->second;
    View from = view(right);
    if (const std::size_t rank = from.layout.dims.rank; transposed) {
        from.layout = prim::Permute{{}, Dims::iota(rank - 2) + Dims{rank - 1, rank - 2}}.view(from.layout);
    }
    const BufferId buffer = new_buffer(packed_bytes(kernels(right), from.layout.dims), constant_[right]);
    emit(pack_step(kernels(right), from, buffer));
    return packed_[{right, transposed}] = buffer;
}

}  // namespace tenon::backend::cpu
