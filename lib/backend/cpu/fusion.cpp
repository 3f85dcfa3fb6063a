// Collecting elementwise nodes into chains, behind a product where there is one.
#include "backend/cpu/planner.hpp"

namespace tenon::backend::cpu {
namespace {

/// Longer chains gain nothing, and they read too many streams at once.
constexpr std::size_t longest_chain = 96;

/// The number of leading axes that count a product's matrices.
std::size_t batch_axes(const Program& program, NodeId product) {
    return program.nodes[program.nodes[product].parents[1]].type.dims.rank - 2;
}

/// Whether a product has one long column as its result, and is better run as that row times the transposed matrix.
bool is_turned(const Program& program, NodeId product) {
    const Node& node = program.nodes[product];
    const Dims& left = program.nodes[node.parents[0]].type.dims;
    return batch_axes(program, product) == 0 && node.type.dims.back() == 1 && node.type.dims.size() >= 16 &&
           left.back() >= 64;
}

}  // namespace

void Planner::open_product(NodeId id) {
    for (const NodeId parent : program_->nodes[id].parents) view(parent);
    chain_of_[id] = chains_.size();
    chains_.push_back({{id}, id});
}

void Planner::join(NodeId id) {
    const std::vector<NodeId>& parents = program_->nodes[id].parents;
    // A view adds no instruction, and cannot begin a chain.
    const bool computes = prim::Functions::find(program_->nodes[id].op) < prim::Functions::size;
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
            const bool too_long = computes && merged.members.size() + chain.members.size() > longest_chain;
            if (constant_[parent] != constant_[id] || (chain.head && merged.head) || too_long) misfit = index;
            if (chain.head) merged.head = chain.head;
            merged.members.insert(merged.members.end(), chain.members.begin(), chain.members.end());
            open.push_back(*index);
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

void Planner::close(std::size_t chain) {
    const Chain closing = std::exchange(chains_[chain], {});
    for (const NodeId member : closing.members) chain_of_[member].reset();
    Terms terms = terms_of(closing);
    if (!closing.head) return emit(map_step(kernels(closing.members.front()), std::move(terms)));
    const bool convolves = program_->nodes[*closing.head].op.is<prim::Conv>();
    emit(convolves ? convolution(*closing.head, terms) : product(*closing.head, terms));
}

/// The order of axes that leaves the least to be rearranged.
Dims Planner::common_order(const Chain& chain) const {
    const Dims& dims = dims_of(chain.members.front());
    const Dims plain = Dims::iota(dims.rank);
    std::vector<Layout> layouts;
    for (const NodeId member : chain.members) {
        for (const NodeId parent : program_->nodes[member].parents) {
            if (views_[parent]) layouts.push_back(views_[parent]->layout.reshaped(dims).value());
        }
    }
    const auto is_in = [&](const Layout& layout, const Dims& order) {
        return order_of(permuted(layout, order)) == plain;
    };
    if (std::ranges::all_of(layouts, [&](const Layout& layout) { return is_in(layout, plain); })) return plain;

    for (const NodeId member : chain.members) {
        if (is_output_[member]) layouts.push_back(Layout::dense(dims));
    }
    // A tie goes against row-major order: some kernel chose the other, and the next is likely to want it too.
    const auto merit = [&](const Layout& candidate) {
        const Dims order = order_of(candidate);
        std::size_t elements = order == plain ? 0 : 1;
        for (const Layout& layout : layouts) elements += is_in(layout, order) ? 2 * compact(layout).dims.size() : 0;
        return elements;
    };
    return order_of(std::ranges::max(layouts, {}, merit));
}

/// The node's value in the shape `dims`, which differs from its own only in axes of length 1, and then in the order of
/// a chain. It is copied if the chain cannot read it where it lies.
View Planner::load(NodeId id, const Terms& terms, const Dims& dims, const Dims& order, bool headed) {
    const auto suits = [&](const Layout& layout) {
        const Layout seen = permuted(layout, order);
        std::size_t column_axis = terms.column_axis;
        for (std::size_t axis = 0; !headed && axis < dims.rank; ++axis)
            column_axis = seen.dims[axis] > 1 ? axis : column_axis;
        return seen.merged_stride(column_axis, dims.rank).value_or(2) <= 1 &&
               (!headed || seen.merged_stride(terms.row_axis, column_axis));
    };
    View from = view(id).with(view(id).layout.reshaped(dims).value());
    if (!suits(from.layout)) {
        Layout source = compact(from.layout);
        const auto stretched = [&] { return prim::Broadcast{{}, dims}.view(dense_in(source.dims, order)); };
        if (!suits(stretched())) source = from.layout;
        const View to = allocate(id, dense_in(source.dims, order));
        emit(move_step(kernels(id), std::array{Transfer{from.with(source), to.layout}}, to));
        from = to.with(stretched());
    }
    return from.with(permuted(from.layout, order));
}

/// The chain's values. Those that anything outside it uses get a buffer.
Terms Planner::terms_of(const Chain& chain) {
    const Dims& dims = dims_of(chain.head.value_or(chain.members.front()));
    Dims order = Dims::iota(dims.rank);
    Terms terms;
    if (!chain.head) {
        order = common_order(chain);
    } else if (program_->nodes[*chain.head].op.is<prim::Conv>()) {
        order = channels_last(dims.rank);
        terms = {{}, dims.rank - 3, dims.rank - 1};
    } else if (!is_turned(*program_, *chain.head)) {
        terms = {{}, batch_axes(*program_, *chain.head), dims.rank - 1};
    }
    const Layout result = dense_in(dims, order);
    terms.dims = permuted(result, order).dims;

    std::map<NodeId, std::size_t> inner_uses;
    for (const NodeId member : chain.members) {
        for (const NodeId parent : program_->nodes[member].parents) ++inner_uses[parent];
    }
    std::map<NodeId, std::size_t> term_of;
    if (chain.head) term_of[*chain.head] = 0;
    terms.list.resize(term_of.size());
    for (const NodeId member : chain.members) {
        const Node& node = program_->nodes[member];
        if (const std::size_t function = prim::Functions::find(node.op); function < prim::Functions::size) {
            Term term{.function = function};
            for (const NodeId parent : node.parents) {
                if (term_of.try_emplace(parent, terms.list.size()).second)
                    terms.list.push_back({.load = load(parent, terms, dims, order, chain.head.has_value())});
                term.operands.push_back(term_of[parent]);
            }
            term_of[member] = terms.list.size();
            terms.list.push_back(std::move(term));
        } else if (member != chain.head) {
            term_of[member] = term_of.at(node.parents[0]);
        }
        if (uses_[member] == inner_uses[member]) continue;
        std::optional<View>& store = terms.list[term_of[member]].store;
        if (!store) store = allocate(member, Layout::dense(terms.dims));
        views_[member] = store->with(result.reshaped(node.type.dims).value());
    }
    return terms;
}

std::unique_ptr<Step> Planner::product(NodeId head, const Terms& terms) {
    const Node& node = program_->nodes[head];
    const bool transposed = node.op.as<prim::Matmul>().transposed;
    const auto swapped = [](const View& matrices) {
        const std::size_t rank = matrices.layout.dims.rank;
        return matrices.with(permuted(matrices.layout, Dims::iota(rank - 2) + Dims{rank - 1, rank - 2}));
    };
    NodeId first = node.parents[0];
    NodeId second = node.parents[1];
    const Dims& dims = dims_of(first);
    const std::size_t axis = batch_axes(*program_, head);
    View a = reshaped(first, dims.sub(0, axis) + Dims{dims.size(axis, dims.rank - 1), dims.back()});
    View b = transposed ? swapped(view(second)) : view(second);
    bool once = visits_once(terms.rows()) && products_[{second, transposed}] == 1;
    if (is_turned(*program_, head)) {
        std::swap(first, second);
        a = swapped(std::exchange(b, swapped(a)));
        once = true;
    }
    const Right right = right_operand(second, b, once);
    const bool sparse = node.type.dims.size() == right.columns() && is_sparse(first, second, right);
    return product_step(kernels(head), {.view = a, .batch_axes = axis, .sparse = sparse}, right, terms, threads_);
}

/// One row times constant weights is as slow as reading them. Looking for zeros in that row costs little beside a
/// wide product, and is sure to pay after a ReLU.
bool Planner::is_sparse(NodeId left, NodeId weights, const Right& right) const {
    if (!constant_[weights] || right.terms() < 32) return false;
    while (program_->nodes[left].op.is<prim::Reshape>()) left = program_->nodes[left].parents[0];
    if (!program_->nodes[left].op.is<prim::Relu>() && right.columns() <= 3 * kernels(left).panel) return false;
    const auto all_finite = [&]<class T>(T /*zero*/) {
        const std::span elements{reinterpret_cast<const T*>(addresses_[right.view.buffer]), right.view.capacity};
        return std::ranges::all_of(elements, [](T x) { return std::isfinite(x); });
    };
    return kernels(left).element_bytes == sizeof(float) ? all_finite(float{}) : all_finite(double{});
}

Right Planner::right_operand(NodeId id, const View& matrices, bool once) {
    const Layout& layout = matrices.layout;
    const Kernels& own = kernels(id);
    if (!constant_[id] && layout.strides.back() == 1 && layout.dims.back() % own.lanes == 0) {
        return {matrices, own.panel};
    }
    if (!constant_[id] && once) return {matrices};
    for (auto [copy, end] = packed_.equal_range(id); copy != end; ++copy) {
        const Layout& known = copy->second.first;
        if (known.dims == layout.dims && known.strides == layout.strides) return copy->second.second;
    }
    Right packed = packed_form(own, layout.dims);
    packed.view.buffer = new_buffer(packed.view.capacity * own.element_bytes, constant_[id]);
    emit(pack_step(own, matrices, packed));
    return packed_.emplace(id, std::pair{layout, packed})->second.second;
}

}  // namespace tenon::backend::cpu
