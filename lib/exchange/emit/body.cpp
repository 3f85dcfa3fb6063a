// Views become strides, values that depend on no input become constants, and the rest share the workspace.
#include "exchange/emit/body.hpp"

#include <fmt/format.h>

#include "exchange/emit/spelling.hpp"
#include "ir/constant_part.hpp"
#include "tenon/backend/executable.hpp"
#include "tenon/ir/passes.hpp"
#include "tenon/ops/primitives.hpp"

namespace tenon::firmware {
namespace {

/// A run of elements in an array. One in the workspace is free again when no `Place` holds it.
struct Block {
    std::string array;
    std::size_t start = 0;
    std::size_t size = 0;
    bool writable = false;
};

struct Place {
    std::shared_ptr<const Block> block;
    Layout layout;

    std::string address() const {
        const std::size_t offset = block->start + layout.offset;
        return offset == 0 ? block->array : fmt::format("{} + {}", block->array, offset);
    }
    std::string written() const { return fmt::format("fw::out<{}>({})", spell(layout.dims), address()); }
    std::string read() const {
        if (layout.is_dense()) return fmt::format("fw::in<{}>({})", spell(layout.dims), address());
        return fmt::format("fw::strided<Shape<{}>, Shape<{}>>({})", spell(layout.dims), spell(layout.strides),
                           address());
    }
};

bool is_view(const Node& node) {
    return !node.is_source() && prim::All::visit<bool>(node.op, []<class P>(const P&) { return prim::Viewing<P>; });
}

/// Where the result of a view lies, if strides can say.
std::optional<Layout> viewed(const Node& node, const Layout& operand) {
    return prim::All::visit<std::optional<Layout>>(node.op, [&]<class P>(const P& view) -> std::optional<Layout> {
        if constexpr (prim::Viewing<P>) return view.view(operand);
        return std::nullopt;
    });
}

bool is_product_by_matrix(const Program& program, const Node& node) {
    return node.op.is<prim::Matmul>() && node.type.dtype == dtype_of<float> &&
           program.nodes[node.parents[1]].type.dims.rank == 2;
}

/// The same graph, with the weights that only transposed products read stored by terms, as `fw::multiply` needs.
Program with_plain_products(const Program& program) {
    const auto turns = [&](const Node& node) {
        return is_product_by_matrix(program, node) && node.op.as<prim::Matmul>().transposed &&
               program.nodes[node.parents[1]].has_value();
    };
    std::vector<std::size_t> other_uses = program.use_counts();
    for (const Node& node : program.nodes) {
        if (turns(node)) --other_uses[node.parents[1]];
    }
    const Builder builder;
    const auto rewrite = [&](NodeId id, const std::vector<Value>& in) {
        const Node& node = program.nodes[id];
        return turns(node) && other_uses[node.parents[1]] == 0 ? dyn::matmul(in[0], dyn::transpose(in[1]))
                                                               : ir::copy_node(builder, node, in);
    };
    return builder.finish(
        ir::pick(ir::walk<Value>(program, ir::inputs_like(program, builder), rewrite), program.outputs));
}

class Writer {
public:
    Writer(const Program& program, const backend::Profile& profile)
        : program_{program},
          profile_{profile},
          varies_{ir::varying(program)},
          places_(program.nodes.size()),
          uses_{program.use_counts()} {
        values_ = ir::walk<Value>(program, ir::inputs_like(program, builder_), [&](NodeId id, const auto& parents) {
            return ir::copy_node(builder_, program.nodes[id], parents);
        });
    }

    Body write() {
        for (std::size_t i = 0; const NodeId id : program_.inputs)
            places_[id] = outside(fmt::format("x{}", i++), program_.nodes[id].type.dims);
        for (NodeId id = 0; id < places_.size(); ++id) {
            if (varies_[id] && !program_.nodes[id].is_source()) compute(id);
        }
        // No result stays in an argument, so the caller may pass one array for both.
        for (const NodeId id : program_.outputs) {
            if (varies_[id] && !places_[id].block->writable) copy(id);
            body_.results.push_back(dense(id).read());
        }
        return std::move(body_);
    }

private:
    static Place outside(std::string array, const Dims& dims) {
        return {std::make_shared<Block>(Block{std::move(array)}), Layout::dense(dims)};
    }

    /// The first gap that is large enough.
    Place allocate(const Type& type) {
        const std::string name = type.dtype == dtype_of<bool> ? "boolean" : to_string(type.dtype);
        std::vector<std::weak_ptr<const Block>>& blocks = taken_[name];
        std::erase_if(blocks, [](const auto& block) { return block.expired(); });
        Block fresh{"w." + name, 0, type.dims.size(), true};
        auto next = blocks.begin();
        for (; next != blocks.end() && next->lock()->start < fresh.start + fresh.size; ++next)
            fresh.start = next->lock()->start + next->lock()->size;
        auto& [dtype, length] = body_.workspace[name];
        dtype = type.dtype;
        length = std::max({length, fresh.start + fresh.size, std::size_t{1}});
        Place place{std::make_shared<Block>(fresh), Layout::dense(type.dims)};
        blocks.insert(next, place.block);
        return place;
    }

    /// Stores a value that depends on no input.
    void fold(NodeId id) {
        const Node& node = program_.nodes[id];
        const Array value = node.has_value()
                                ? node.value
                                : backend::Executable{ir::constant_part(values_[id]).value(), {profile_, 1}}.run({})[0];
        const std::string name = fmt::format("c{}", id);
        const std::string& label = node.op.is<prim::Permute>() ? program_.nodes[node.parents[0]].name : node.name;
        body_.constants += fmt::format("// {}{}\nalignas(fw::alignment) {}", to_string(node.type),
                                       label.empty() ? "" : " " + quoted(label), define_array(name, value));
        body_.constant_bytes += value.size() * value.dtype().bits / 8;
        places_[id] = outside(name, node.type.dims);
    }

    /// A constant is stored when it is first read. Its views are not, so that a broadcast takes no room.
    const Place& place(NodeId id) {
        const Node& node = program_.nodes[id];
        if (!places_[id].block && is_view(node) && !node.op.is<prim::Permute>()) {
            const Place& whole = place(node.parents[0]);
            if (const auto layout = viewed(node, whole.layout)) places_[id] = {whole.block, *layout};
        }
        if (!places_[id].block) fold(id);
        return places_[id];
    }

    const Place& dense(NodeId id) {
        if (!place(id).layout.is_dense()) varies_[id] ? copy(id) : fold(id);
        return places_[id];
    }

    void copy(NodeId id) {
        const Type& type = program_.nodes[id].type;
        const Place result = allocate(type);
        call("map<fw::Convert<" + spell(type.dtype) + ">>", result, {places_[id].read()});
        places_[id] = result;
    }

    void call(const std::string& kernel, const Place& result, const std::vector<std::string>& operands) {
        if (result.layout.dims.size() == 0) return;
        body_.statements += fmt::format("    fw::{}({}, {});\n", kernel, result.written(), fmt::join(operands, ", "));
    }

    /// For an elementwise node: an operand that nothing reads afterwards, or else new room.
    Place overwritable(const Node& node) {
        for (const NodeId parent : node.parents) {
            const Place& own = places_[parent];
            if (uses_[parent] == 1 && own.block.use_count() == 1 && own.block->writable && own.layout.is_dense() &&
                program_.nodes[parent].type == node.type)
                return own;
        }
        return allocate(node.type);
    }

    void compute(NodeId id) {
        const Node& node = program_.nodes[id];
        const NodeId first = node.parents[0];
        if (is_view(node)) {
            if (!viewed(node, places_[first].layout)) copy(first);
            places_[id] = {places_[first].block, viewed(node, places_[first].layout).value()};
        } else {
            const bool maps = node.op.is<prim::Cast>() ||
                              prim::All::visit<bool>(node.op, []<class P>(const P&) { return prim::Pointwise<P>; });
            std::vector<std::string> operands;
            for (const NodeId parent : node.parents) operands.push_back((maps ? place(parent) : dense(parent)).read());
            if (node.op.is<prim::Gather, prim::Scatter>()) {
                const std::size_t length = node.op.is<prim::Scatter>()
                                               ? node.op.as<prim::Scatter>().length
                                               : places_[first].layout.dims[node.op.as<prim::Gather>().shared_axes];
                body_.statements += fmt::format("    if (!fw::in_range({}, {})) return false;\n", operands[1], length);
                body_.can_fail = true;
            }
            places_[id] = maps ? overwritable(node) : allocate(node.type);
            const bool multiplies = is_product_by_matrix(program_, node) && !node.op.as<prim::Matmul>().transposed;
            call(multiplies ? "multiply<policy>" : (maps ? "map<" : "apply<policy, ") + spell(node.op) + ">",
                 places_[id], operands);
        }
        for (const NodeId parent : node.parents) {
            if (--uses_[parent] == 0 && varies_[parent]) places_[parent] = {};
        }
    }

    const Program& program_;
    backend::Profile profile_;
    Builder builder_;
    std::vector<Value> values_;  ///< A copy of the graph, from which constant parts are cut.
    std::vector<bool> varies_;
    std::vector<Place> places_;
    std::vector<std::size_t> uses_;
    std::map<std::string, std::vector<std::weak_ptr<const Block>>> taken_;  ///< In order of address.
    Body body_;
};

}  // namespace

Body body_of(const Program& program, const backend::Profile& profile) {
    for (NodeId id = 0; id < program.nodes.size(); ++id) {
        const Node& node = program.nodes[id];
        try {
            (void)spell(node.type.dtype);
            if (!node.is_source() && !is_view(node)) (void)spell(node.op);
        } catch (const Error& error) {
            fail(program.label(id) + ": " + error.what());
        }
    }
    const Program simplified = ir::simplify(with_plain_products(ir::simplify(program)));
    return Writer{simplified, profile}.write();
}

}  // namespace tenon::firmware
