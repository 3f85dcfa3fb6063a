// Recording primitives on untyped values.
#include "tenon/ops/dyn.hpp"

#include <fmt/core.h>

#include "tenon/ops/primitives.hpp"

namespace tenon::dyn {
namespace {

[[noreturn]] void refuse(const Op& op, std::span<const Type> operands, std::string_view why) {
    std::string types;
    for (const Type& type : operands) types += (types.empty() ? "" : " and ") + to_string(type);
    fail(fmt::format("'{}' of {}: {}", op.name(), types, why));
}

/// Whether every element is 0 or 1.
bool is_mask(const Value& x) {
    const Node& node = x.node();
    const auto is_comparison = [&](NodeId id) { return x.builder().node(id).op.is<prim::Less, prim::Equal>(); };
    return is_comparison(x.id()) ||
           (node.op.is<prim::Max, prim::Min>() && std::ranges::all_of(node.parents, is_comparison));
}

bool is_builtin_name(std::string_view name) {
    bool found = name == source::Input::name || name == source::Parameter::name || name == source::Constant::name;
    prim::All::for_each([&]<class P>(const P&) { found = found || name == P::name; });
    return found;
}

}  // namespace

Type infer(const Op& op, std::span<const Type> operands) {
    return prim::All::visit<Type>(op, [&]<class P>(const P& primitive) {
        if (operands.size() != P::arity) refuse(op, operands, fmt::format("it takes {} operands", P::arity));
        for (std::size_t i = 0; i < P::arity; ++i) {
            const DType wanted = P::indexed && i + 1 == P::arity ? dtype_of<int> : operands[0].dtype;
            if (operands[i].dtype != wanted) refuse(op, operands, element_types_differ.text);
        }
        const Inferred result = prim::with_operands<P>([&](std::size_t i) -> const Dims& { return operands[i].dims; },
                                                       [&](const auto&... dims) { return primitive.shape(dims...); });
        if (!result.ok) refuse(op, operands, result.message());
        if constexpr (prim::UserDefined<P>) {
            if (is_builtin_name(op.name())) refuse(op, operands, "a user's primitive needs a name of its own");
        }
        if constexpr (prim::Converting<P>) {
            if (operands[0].dtype != primitive.from) refuse(op, operands, "it takes " + to_string(primitive.from));
            return Type{primitive.result(), result.dims};
        }
        return Type{operands[0].dtype, result.dims};
    });
}

std::string describe(const Op& op) {
    std::string name{op.name()};
    if (prim::All::find(op) == prim::All::size) return name;
    const auto attributes =
        prim::All::visit<std::string>(op, [](const auto& primitive) { return primitive.attributes(); });
    return attributes.empty() ? name : name + "(" + attributes + ")";
}

std::string shortest(double number) { return fmt::format("{}", number); }

Value apply(const Op& op, std::span<const Value> operands) {
    std::vector<Type> types;
    std::vector<NodeId> parents;
    for (const Value& operand : operands) {
        types.push_back(operand.type());
        parents.push_back(operand.id());
        operands[0].builder().require_own(operand);
    }
    const Type type = infer(op, types);
    return operands[0].builder().append({op, std::move(parents), type});
}

Value apply(const Op& op, std::initializer_list<Value> operands) {
    return apply(op, std::span{operands.begin(), operands.size()});
}

Value map(const Op& op, std::initializer_list<Term> terms) {
    Value lead;
    for (const Term& term : terms) {
        if (term.value && (!lead || term.value.rank() > lead.rank())) lead = term.value;
    }
    std::vector<Value> operands;
    for (const Term& term : terms) {
        const Value operand = term.value ? term.value : full_like(lead, term.number);
        operands.push_back(operand.rank() == 0 ? broadcast_to(operand, lead.dims()) : operand);
    }
    return dyn::apply(op, operands);
}

Value full(const Builder& builder, const Type& type, double number) {
    return broadcast_to(builder.number(number, type.dtype), type.dims);
}

Value full_like(const Value& x, double number) { return full(x.builder(), x.type(), number); }

Value countdown(const Builder& builder, const Type& type) {
    return builder.numbers(type.dtype, Array::build<double>(type.dims, [&](double* out) {
                               for (std::size_t i = type.dims.size(); i > 0; --i) *out++ = static_cast<double>(i);
                           }));
}

Value reshape(const Value& x, const Dims& to) { return x.dims() == to ? x : apply(prim::Reshape{{}, to}, {x}); }

Value permute(const Value& x, const Dims& axes) {
    return axes == Dims::iota(x.rank()) ? x : apply(prim::Permute{{}, axes}, {x});
}

Value transpose(const Value& x) {
    const std::size_t rank = x.rank();
    if (rank < 2) fail("a transpose needs two axes, but the value is " + to_string(x.type()));
    return permute(x, Dims::iota(rank - 2) + Dims{rank - 1, rank - 2});
}

Value broadcast_to(const Value& x, const Dims& to) { return x.dims() == to ? x : apply(prim::Broadcast{{}, to}, {x}); }

Value spread(const Value& x, std::size_t first, std::size_t last, const Dims& to) {
    return broadcast_to(first == 0 ? x : reshape(x, to.sub(0, first) + Dims::filled(last - first, 1) + to.sub(last)),
                        to);
}

Value sum_to(const Value& x, const Dims& to) {
    const Dims aligned = Dims::filled(x.rank() - to.rank, 1) + to;
    Value total = x;
    for (std::size_t last = x.rank(); last > 0;) {
        std::size_t first = last;
        while (first > 0 && aligned[first - 1] == 1) --first;
        if (x.dims().size(first, last) != 1) total = sum(total, first, last);
        last = first == last ? last - 1 : first;
    }
    return reshape(total, to);
}

Value slice(const Value& x, std::size_t axis, std::size_t start, std::size_t count, std::size_t step) {
    const bool whole = axis < x.rank() && start == 0 && count == x.dims()[axis] && step == 1;
    return whole ? x : apply(prim::Slice{{}, axis, start, count, step}, {x});
}

Value embed(const Value& x, std::size_t axis, std::size_t start, std::size_t length, std::size_t step) {
    const bool whole = axis < x.rank() && start == 0 && length == x.dims()[axis] && step == 1;
    return whole ? x : apply(prim::Embed{{}, axis, start, length, step}, {x});
}

Value concat(std::span<const Value> parts, std::size_t axis) {
    if (parts.empty()) fail("'concat' takes at least one value");
    if (parts.size() == 1) return parts[0];
    const std::size_t half = parts.size() / 2;
    return apply(prim::Concat{{}, axis}, {concat(parts.first(half), axis), concat(parts.subspan(half), axis)});
}

Value sum(const Value& x, std::size_t first, std::size_t last) {
    return first == last ? x : apply(prim::Sum{{{}, first, last}}, {x});
}
Value sum(const Value& x) { return sum(x, 0, x.rank()); }

Value amax(const Value& x, std::size_t first, std::size_t last) {
    return first == last ? x : apply(prim::Amax{{{}, first, last}}, {x});
}
Value amax(const Value& x) { return amax(x, 0, x.rank()); }

Value cast(const Value& x, DType to) {
    if (x.dtype() == to) return x;
    if (x.dtype() == dtype_of<bool> && x.node().op.is<prim::Cast>()) {
        const Value mask = x.builder()[x.node().parents[0]];
        if (is_mask(mask)) return cast(mask, to);
    }
    return apply(prim::Cast{{}, x.dtype(), to}, {x});
}

Value argmax(const Value& x, std::size_t axis) { return apply(prim::Argmax{{}, x.dtype(), axis}, {x}); }

Value matmul(const Value& a, const Value& b) { return apply(prim::Matmul{}, {a, b}); }
Value matmul_transposed(const Value& a, const Value& b) { return apply(prim::Matmul{{}, true}, {a, b}); }

Value gather(const Value& table, const Value& indices, std::size_t shared_axes) {
    return apply(prim::Gather{{}, shared_axes}, {table, indices});
}

Value scatter(const Value& rows, const Value& indices, std::size_t length, std::size_t shared_axes) {
    return apply(prim::Scatter{{}, length, shared_axes}, {rows, indices});
}

}  // namespace tenon::dyn
