// Giving each node a place in memory and a step.
#include "backend/cpu/planner.hpp"

#include "ir/constant_part.hpp"

namespace tenon::backend::cpu {
namespace {

std::shared_ptr<std::byte> zeroed(std::size_t bytes) {
    auto block = tenon::detail::allocate<std::byte>(bytes);
    std::fill_n(block.get(), bytes, std::byte{});
    return block;
}

Dims squeezed(const Dims& dims) {
    Dims result;
    for (const std::size_t length : dims) {
        if (length != 1) result.push_back(length);
    }
    return result;
}

}  // namespace

Planner::Planner(const Program& program, const Profile& profile, const Target& target, std::size_t threads)
    : program_{&program},
      profile_{profile},
      target_{&target},
      threads_{threads},
      uses_{program.use_counts()},
      constant_{ir::varying(program)},
      is_output_(program.nodes.size()),
      views_(program.nodes.size()),
      chain_of_(program.nodes.size()),
      awaits_sum_(program.nodes.size()) {
    constant_.flip();
    for (const NodeId id : program.outputs) is_output_[id] = true;
    find_mosaics();
    for (const Node& node : program.nodes) {
        if (node.op.is<prim::Matmul>()) ++products_[{node.parents[1], node.op.as<prim::Matmul>().transposed}];
        if (!node.op.is<prim::Sum>() || choose_kernel(node, profile) != Kernel::reduction) continue;
        const NodeId terms = node.parents[0];
        awaits_sum_[terms] = uses_[terms] == 1 && program.nodes[terms].op.is<prim::Mul, prim::Square>();
    }
}

Schedule Planner::plan() && {
    for (NodeId id = 0; id < program_->nodes.size(); ++id) visit(id);
    for (const NodeId id : program_->inputs) schedule_.inputs.push_back(view(id).buffer);
    std::set<BufferId> taken{schedule_.inputs.begin(), schedule_.inputs.end()};
    for (const NodeId id : program_->outputs) schedule_.outputs.push_back(place_output(id, taken));
    return std::move(schedule_);
}

void Planner::visit(NodeId id) {
    const Node& node = program_->nodes[id];
    const auto is_empty = [&](NodeId other) { return program_->nodes[other].type.dims.size() == 0; };
    const bool degenerate = !node.is_source() && (is_empty(id) || std::ranges::any_of(node.parents, is_empty));
    if (const auto mosaic = mosaics_.find(id); mosaic != mosaics_.end()) return place_mosaic(id, mosaic->second);
    switch (degenerate ? Kernel::reference : choose_kernel(node, profile_)) {
        case Kernel::source: return place_source(id);
        case Kernel::expansion:
        case Kernel::reference: return place_reference(id);
        case Kernel::view: return place_view(id);
        case Kernel::copy: return place_copy(id);
        case Kernel::map: return awaits_sum_[id] ? void() : join(id);
        case Kernel::product: return open_product(id);
        case Kernel::convolution: return place_convolution(id);
        case Kernel::reduction: return place_reduction(id);
    }
}

void Planner::place_source(NodeId id) {
    const Node& node = program_->nodes[id];
    const BufferId buffer = new_buffer(node.type.dims.size() * arithmetic(id).element_bytes, false);
    if (node.has_value()) {
        schedule_.buffers[buffer].constant = std::const_pointer_cast<void>(arithmetic(id).convert(node.value).block());
        addresses_[buffer] = static_cast<std::byte*>(schedule_.buffers[buffer].constant.get());
    }
    views_[id] = View{buffer, node.type.dims.size(), Layout::dense(node.type.dims)};
}

void Planner::place_view(NodeId id) {
    const Node& node = program_->nodes[id];
    const NodeId parent = node.parents[0];
    if (chain_of_[parent] && node.op.is<prim::Reshape, prim::Broadcast>() &&
        squeezed(node.type.dims) == squeezed(program_->nodes[parent].type.dims)) {
        return join(id);
    }
    const auto through = [&](const View& from) {
        return prim::All::visit<std::optional<View>>(node.op, [&]<class P>(const P& primitive) -> std::optional<View> {
            if constexpr (prim::Viewing<P>) {
                if (const std::optional<Layout> layout = primitive.view(from.layout)) return from.with(*layout);
            }
            return std::nullopt;
        });
    };
    views_[id] = through(view(parent));
    if (!views_[id]) views_[id] = through(dense(parent));
}

void Planner::place_reference(NodeId id) {
    const Node& node = program_->nodes[id];
    const ir::Arithmetic::Kernel kernel = arithmetic(id).kernel(node.op);
    if (kernel == nullptr) fail(program_->label(id) + " cannot be computed in " + to_string(node.type.dtype));
    std::vector<Operand> operands;
    for (const NodeId parent : node.parents) operands.push_back({dense(parent), arithmetic(parent).element_bytes});
    const bool elementwise = (node.op.is<prim::Cast>() || prim::Functions::find(node.op) < prim::Functions::size) &&
                             node.type.dims.size() > 0;
    emit(reference_step(node.op, kernel, profile_.policy, std::move(operands),
                        {views_[id].emplace(allocate(id)), arithmetic(id).element_bytes}, elementwise));
}

BufferId Planner::place_output(NodeId id, std::set<BufferId>& taken) {
    const View value = dense(id);
    const std::size_t element_bytes = arithmetic(id).element_bytes;
    const std::size_t bytes = value.layout.dims.size() * element_bytes;
    if (!constant_[id] && schedule_.buffers[value.buffer].bytes == bytes && taken.insert(value.buffer).second)
        return value.buffer;
    const BufferId own = new_buffer(bytes, false);
    emit(bytes_step(value.buffer, value.layout.offset * element_bytes, own, bytes));
    return own;
}

const View& Planner::view(NodeId id) {
    if (const auto chain = chain_of_[id]) close(*chain);
    return views_[id].value();
}

View Planner::arranged(NodeId id, const Dims& order) {
    const View from = view(id);
    const auto suits = [&](const View& candidate) { return permuted(candidate.layout, order).is_dense(); };
    if (suits(from) || from.layout.dims.size() == 0) return from;
    for (auto [copy, end] = arranged_.equal_range(id); copy != end; ++copy) {
        if (suits(copy->second)) return copy->second;
    }
    const View to = allocate(id, dense_in(from.layout.dims, order));
    emit(move_step(kernels(id), std::array{Transfer{from, to.layout}}, to));
    return arranged_.emplace(id, to)->second;
}

View Planner::reshaped(NodeId id, const Dims& dims) {
    const View from = view(id).layout.reshaped(dims) ? view(id) : dense(id);
    return from.with(from.layout.reshaped(dims).value());
}

View Planner::allocate(NodeId id, const Layout& layout) {
    const std::size_t size = layout.dims.size();
    return {new_buffer(size * arithmetic(id).element_bytes, constant_[id]), size, layout};
}

BufferId Planner::new_buffer(std::size_t bytes, bool constant) {
    const auto block = constant ? zeroed(bytes) : nullptr;
    schedule_.buffers.push_back({bytes, block});
    addresses_.push_back(block.get());
    return addresses_.size() - 1;
}

Transfer Planner::zeros(const Layout& to) {
    return {{new_buffer(line_bytes, true), 1, {to.dims, Dims::filled(to.dims.rank, 0)}}, to};
}

void Planner::emit(std::unique_ptr<Step> step) {
    if (!schedule_.buffers[step->writes.at(0).buffer].constant) {
        schedule_.steps.push_back(std::move(step));
        return;
    }
    const auto scratch = zeroed(step->scratch_bytes);
    step->run({addresses_.data(), scratch.get()}, 0, step->units);
}

const Kernels& Planner::kernels(NodeId id) const {
    return program_->nodes[id].type.dtype == dtype_of<float> ? target_->binary32 : target_->binary64;
}

const ir::Arithmetic& Planner::arithmetic(NodeId id) const {
    const DType dtype = program_->nodes[id].type.dtype;
    const ir::Arithmetic* table = ir::builtin_arithmetic(dtype);
    if (table == nullptr)
        fail(program_->label(id) + " is " + to_string(dtype) + ", which a Plan cannot run; use ir::Interpreter");
    return *table;
}

}  // namespace tenon::backend::cpu
