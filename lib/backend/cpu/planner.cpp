// Giving each node a place in memory and a step.
#include "backend/cpu/planner.hpp"

#include "ir/rewrite.hpp"

namespace tenon::backend::cpu {
namespace {

std::shared_ptr<std::byte> zeroed(std::size_t bytes) {
    auto block = tenon::detail::allocate<std::byte>(bytes);
    std::fill_n(block.get(), bytes, std::byte{});
    return block;
}

}  // namespace

Program expand(const Program& program, const Profile& profile) {
    const Builder builder;
    const auto replace = [&](NodeId id, const std::vector<Value>& parents) {
        const Node& node = program.nodes[id];
        if (choose_kernel(node, profile) != Kernel::expansion) return ir::copy_node(builder, node, parents);
        return prim::All::visit<Value>(node.op, [&]<class P>(const P& primitive) {
            if constexpr (prim::Expanding<P>) return primitive.expand(parents[0]);
            return Value{};
        });
    };
    return builder.finish(
        ir::pick(ir::walk<Value>(program, ir::inputs_like(program, builder), replace), program.outputs));
}

Planner::Planner(const Program& program, const Profile& profile, const Target& target, std::size_t threads)
    : program_{&program},
      profile_{profile},
      target_{&target},
      threads_{threads},
      uses_{program.use_counts()},
      constant_(program.nodes.size()),
      views_(program.nodes.size()),
      chain_of_(program.nodes.size()) {}

Schedule Planner::plan() && {
    for (NodeId id = 0; id < program_->nodes.size(); ++id) visit(id);
    for (const NodeId id : program_->inputs) schedule_.inputs.push_back(view(id).buffer);
    for (const NodeId id : program_->outputs) schedule_.outputs.push_back(place_output(id));
    return std::move(schedule_);
}

void Planner::visit(NodeId id) {
    const Node& node = program_->nodes[id];
    constant_[id] = !node.op.is<source::Input>() &&
                    std::ranges::all_of(node.parents, [&](NodeId parent) { return constant_[parent]; });
    const auto is_empty = [&](NodeId other) { return program_->nodes[other].type.dims.size() == 0; };
    const bool degenerate = !node.is_source() && (is_empty(id) || std::ranges::any_of(node.parents, is_empty));
    switch (degenerate ? Kernel::reference : choose_kernel(node, profile_)) {
        case Kernel::source: return place_source(id);
        case Kernel::expansion:
        case Kernel::reference: return place_reference(id);
        case Kernel::view: return place_view(id);
        case Kernel::copy: return place_copy(id);
        case Kernel::map: return join(id);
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
    views_[id] = View{buffer, Layout::dense(node.type.dims)};
}

void Planner::place_view(NodeId id) {
    const Node& node = program_->nodes[id];
    const auto through = [&](const View& from) {
        return prim::All::visit<std::optional<View>>(node.op, [&]<class P>(const P& primitive) -> std::optional<View> {
            if constexpr (prim::Viewing<P>) {
                if (const std::optional<Layout> layout = primitive.view(from.layout)) return View{from.buffer, *layout};
            }
            return std::nullopt;
        });
    };
    views_[id] = through(view(node.parents[0]));
    if (!views_[id]) views_[id] = through(dense(node.parents[0]));
}

void Planner::place_copy(NodeId id) {
    const Node& node = program_->nodes[id];
    const View whole = allocate(id);
    const auto fill = [&](NodeId parent, const prim::Slice& part) {
        copy(id, view(parent), {whole.buffer, part.view(whole.layout)});
    };
    const Dims& first = program_->nodes[node.parents[0]].type.dims;
    if (node.op.is<prim::Embed>()) {
        const View zero{new_buffer(line_bytes, true), {node.type.dims, Dims::filled(node.type.dims.rank, 0)}};
        copy(id, zero, whole);
        fill(node.parents[0], node.op.as<prim::Embed>().place(first));
    } else {
        const std::size_t axis = node.op.as<prim::Concat>().axis;
        fill(node.parents[0], {{}, axis, 0, first[axis]});
        fill(node.parents[1], {{}, axis, first[axis], node.type.dims[axis] - first[axis]});
    }
    views_[id] = whole;
}

void Planner::place_reduction(NodeId id) {
    const Node& node = program_->nodes[id];
    View in = dense(node.parents[0]);
    const auto reduce = [&](const auto& primitive, const Reducer& reducer) {
        const Dims dims = in.layout.dims;
        in.layout = Layout::dense({dims.size(0, primitive.first), primitive.terms(dims), dims.size(primitive.last)},
                                  in.layout.offset);
        emit(reduce_step(kernels(id), reducer, in, views_[id].emplace(allocate(id)).buffer));
    };
    node.op.is<prim::Sum>() ? reduce(node.op.as<prim::Sum>(), kernels(id).sum)
                            : reduce(node.op.as<prim::Amax>(), kernels(id).amax);
}

void Planner::place_convolution(NodeId id) {
    const Node& node = program_->nodes[id];
    const auto conv = node.op.as<prim::Conv>();
    const View a = dense(node.parents[0]);
    const View b = dense(node.parents[1]);
    const View result = allocate(id);
    emit(conv_step(kernels(id), conv, a, b, result.buffer, threads_));
    views_[id] = result;
    if (conv.form != prim::Conv::weights) return;
    const std::size_t out = node.type.dims[0] / conv.groups;
    const Dims groups{conv.groups, out, node.type.dims.size(1)};
    views_[id] = allocate(id);
    copy(id, {result.buffer, {groups, {groups.size(1), 1, out}}}, {views_[id]->buffer, Layout::dense(groups)});
}

void Planner::place_reference(NodeId id) {
    const Node& node = program_->nodes[id];
    const ir::Arithmetic::Kernel kernel = arithmetic(id).kernel(node.op);
    if (kernel == nullptr) fail(program_->label(id) + " cannot be computed in " + to_string(node.type.dtype));
    std::vector<Operand> operands;
    for (const NodeId parent : node.parents) operands.push_back({dense(parent), arithmetic(parent).element_bytes});
    const std::size_t rank = std::min(node.type.dims.rank, operands[0].view.layout.dims.rank);
    const std::size_t free_axes =
        node.op.is<prim::Windows, prim::Overlap>() && node.type.dims.size() > 0 ? rank - 2 : 0;
    emit(reference_step(node.op, kernel, profile_.policy, std::move(operands), views_[id].emplace(allocate(id)),
                        free_axes));
}

BufferId Planner::place_output(NodeId id) {
    const View value = dense(id);
    const std::size_t element_bytes = arithmetic(id).element_bytes;
    const std::size_t bytes = value.layout.dims.size() * element_bytes;
    const auto among = [&](const std::vector<BufferId>& list) {
        return std::ranges::find(list, value.buffer) != list.end();
    };
    if (!constant_[id] && schedule_.buffers[value.buffer].bytes == bytes && !among(schedule_.inputs) &&
        !among(schedule_.outputs)) {
        return value.buffer;
    }
    const BufferId own = new_buffer(bytes, false);
    emit(bytes_step(value.buffer, value.layout.offset * element_bytes, own, bytes));
    return own;
}

const View& Planner::view(NodeId id) {
    if (const auto chain = chain_of_[id]) close(*chain);
    return views_[id].value();
}

View Planner::dense(NodeId id) {
    if (const View from = view(id); !from.layout.is_dense() && from.layout.dims.size() > 0) {
        copy(id, from, views_[id].emplace(allocate(id)));
    }
    return view(id);
}

View Planner::allocate(NodeId id) {
    const Dims& dims = program_->nodes[id].type.dims;
    return {new_buffer(dims.size() * arithmetic(id).element_bytes, constant_[id]), Layout::dense(dims)};
}

BufferId Planner::new_buffer(std::size_t bytes, bool constant) {
    const auto block = constant ? zeroed(bytes) : nullptr;
    schedule_.buffers.push_back({bytes, block});
    addresses_.push_back(block.get());
    return addresses_.size() - 1;
}

void Planner::copy(NodeId id, const View& from, const View& to) {
    emit(map_step(kernels(id), from.layout.dims, {{.load = from, .store = to}}));
}

void Planner::emit(std::unique_ptr<Step> step) {
    if (!schedule_.buffers[step->writes.at(0)].constant) {
        schedule_.steps.push_back(std::move(step));
        return;
    }
    const auto scratch = zeroed(step->scratch_bytes);
    for (std::size_t task = 0; task < step->tasks; ++task) step->run({addresses_.data(), scratch.get()}, task);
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
