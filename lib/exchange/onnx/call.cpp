// What converters share: known values, attributes, axes and broadcasting.
#include "exchange/onnx/call.hpp"

#include <fmt/ranges.h>

#include "ir/constant_part.hpp"
#include "tenon/backend/executable.hpp"
#include "tenon/ir/interpreter.hpp"
#include "tenon/ir/software_types.hpp"

namespace tenon::onnx {
namespace {

// In scalar operations.
constexpr std::size_t node_cost = 64;
constexpr std::size_t rational_cost = 16;

bool fits_int(double x) { return std::abs(x) <= std::numeric_limits<int>::max(); }

}  // namespace

bool Scope::is_known(const Value& x) {
    while (fixed_.size() <= x.id()) {
        const Node& node = builder_.node(fixed_.size());
        fixed_.push_back(!node.op.is<source::Input>() &&
                         std::ranges::all_of(node.parents, [&](NodeId parent) { return fixed_[parent]; }));
    }
    if (!fixed_[x.id()] || x.node().has_value()) return fixed_[x.id()];
    if (!exact_.contains(x.id())) exact_[x.id()] = is_exact(x);
    return exact_[x.id()];
}

bool Scope::is_exact(const Value& x) {
    const auto part = std::make_shared<const Program>(ir::constant_part(x).value());
    spend(part->nodes.size(), node_cost);
    const auto never_rounds = [](const Node& node) {
        using namespace prim;
        return node.is_source() || node.op.is<Less, Equal, Select, Max, Min, Amax, Neg, Abs, Relu>() ||
               All::visit<bool>(node.op, []<class P>(const P&) { return P::moves; });
    };
    if (std::ranges::all_of(part->nodes, never_rounds)) return true;

    spend(*part, rational_cost);
    const Array computed = elements(x);
    const ir::Arithmetic& rationals = ir::arithmetic<Rational>();
    const auto same = [&](const Array& a, const Array& b) {
        const Array exact = rationals.convert(a);
        return std::equal(exact.data<Rational>(), exact.data<Rational>() + exact.size(),
                          rationals.convert(b).data<Rational>());
    };
    try {
        ir::Execution run{part, {.reals = &rationals}, {}};
        while (!run.done()) {
            run.step();
            // Stopping where float64 would round also keeps the rationals short.
            if (!same(run.value(), ir::arithmetic<double>().convert(run.value()))) return false;
        }
        return same(run.results()[0], computed);
    } catch (const Error&) {
        return false;  // it is irrational, or not finite
    }
}

bool Scope::is_narrow(const Value& x) {
    return x.dtype() == dtype_of<int> || !is_known(x) ? x.dtype() != dtype_of<double>
                                                      : std::ranges::all_of(numbers(x), fits_int);
}

Array Scope::elements(const Value& x) {
    if (x.node().has_value()) return x.node().value;
    const Program part = ir::constant_part(x).value();
    spend(part, 1);
    return backend::Executable{part, {.threads = 1}}.run({})[0];
}

void Scope::spend(std::size_t count, std::size_t each) {
    if (count > table_limit)
        fail(fmt::format("a value of {} elements is computed when loading; the limit is {}", count, table_limit));
    spent_ += count * std::min(each, work_limit + 1);
    if (spent_ > work_limit)
        fail(fmt::format("its constants take more than the limit of {} operations to compute", work_limit));
}

void Scope::spend(const Program& part, std::size_t each) {
    spend(part.nodes.size(), node_cost);
    for (const Node& node : part.nodes) {
        if (node.is_source()) {
            spent_ += (each - 1) * node.type.dims.size();
            continue;
        }
        const Dims& first = part.nodes[node.parents.front()].type.dims;
        const Dims& last = part.nodes[node.parents.back()].type.dims;
        const auto terms = prim::All::visit<std::size_t>(node.op, [&]<class P>(const P& primitive) -> std::size_t {
            if constexpr (prim::Bilinear<P>) return primitive.terms(first, last);
            return 1;
        });
        spend(node.type.dims.size(), each * std::max<std::size_t>(terms, 1));
    }
}

std::vector<double> Scope::table(std::size_t count, std::size_t each) {
    spend(count, each);
    return std::vector<double>(count);
}

std::vector<double> Scope::numbers(const Value& x) {
    spend(1, x.dims().size());
    const Array wide = ir::arithmetic<double>().convert(elements(x));
    return {wide.data<double>(), wide.data<double>() + wide.size()};
}

Value Scope::constant(const std::vector<double>& numbers, const Dims& dims, DType dtype) const {
    if (numbers.size() != dims.size())
        fail(fmt::format("{} numbers do not fill the shape {}", numbers.size(), to_string(dims)));
    if (dtype == dtype_of<int> && !std::ranges::all_of(numbers, fits_int)) fail("an integer does not fit in 32 bits");
    return builder_.numbers(dtype, Array::build<double>(dims, [&](double* out) { std::ranges::copy(numbers, out); }));
}

Value Scope::convert(const Value& x, DType dtype) {
    if (x.dtype() == dtype) return x;
    if (is_known(x)) return constant(numbers(x), x.dims(), dtype);
    return dyn::cast(x, dtype);
}

const Item& Call::item(std::size_t i) const {
    if (!has(i)) fail(fmt::format("its input {} is missing", i));
    return inputs_[i];
}

const Value& Call::real(std::size_t i) const {
    if (item(i).kind != Item::real) fail(fmt::format("its input {} is not floating-point", i));
    return item(i).value;
}

std::vector<double> Call::numbers(std::size_t i) const {
    if (!scope.is_known(item(i).value))
        fail(fmt::format("its input {} must be a constant, but depends on the model's inputs or on rounding", i));
    return scope.numbers(item(i).value);
}

Ints Call::ints(std::size_t i) const {
    if (item(i).kind == Item::real) fail(fmt::format("its input {} is not an integer", i));
    Ints list;
    for (const double x : numbers(i)) {
        if (std::isnan(x)) fail(fmt::format("its input {} is not a number", i));
        list.push_back(static_cast<std::int64_t>(std::clamp(x, -0x1p60, 0x1p60)));
    }
    return list;
}

Item Call::arithmetic(Item result) const {
    const auto wide = [&](const Item& x) { return x.value && x.kind == Item::integer && !scope.is_narrow(x.value); };
    if (wide(result) || std::ranges::any_of(inputs_, wide)) fail("integer arithmetic beyond 32 bits is not supported");
    return result;
}

std::vector<Value> Call::unified(std::size_t first) const {
    DType dtype = item(first).value.dtype();
    for (std::size_t i = count(); i-- > first;) {
        if (item(i).kind != item(first).kind) fail("its inputs have different element types");
        if (item(i).kind != Item::real && !scope.is_known(item(i).value)) dtype = item(i).value.dtype();
    }
    std::vector<Value> values;
    for (std::size_t i = first; i < count(); ++i)
        values.push_back(item(i).kind == Item::real ? item(i).value : scope.convert(item(i).value, dtype));
    return values;
}

std::int64_t Call::integer(const std::string& name, std::optional<std::int64_t> otherwise) {
    if (const auto found = find<std::int64_t>(name)) return *found;
    if (!otherwise) fail("its attribute '" + name + "' is missing");
    return *otherwise;
}

std::optional<Ints> Call::list(const std::string& name, std::size_t i) { return has(i) ? ints(i) : find<Ints>(name); }

void Call::require_all_read() const {
    for (const auto& [name, value] : attributes_) {
        if (!read_.contains(name)) fail("its attribute '" + name + "' is not supported");
    }
}

std::size_t axis_of(std::int64_t axis, std::size_t rank) {
    const auto count = static_cast<std::int64_t>(rank);
    if (axis < -count || axis >= count) fail(fmt::format("there is no axis {} at rank {}", axis, rank));
    return static_cast<std::size_t>(axis < 0 ? axis + count : axis);
}

std::size_t length_of(std::int64_t length) {
    if (length < 0 || static_cast<std::size_t>(length) > element_limit)
        fail(fmt::format("the length {} is not in [0, {}]", length, element_limit));
    return static_cast<std::size_t>(length);
}

void require_within_node_limit(const Value& latest) {
    if (latest.id() > node_limit) fail(fmt::format("it has more than {} nodes once unrolled", node_limit));
}

Dims dims_of(const Ints& lengths) {
    if (lengths.size() > max_rank) fail(fmt::format("rank {} is above the limit of {}", lengths.size(), max_rank));
    Dims dims;
    std::size_t size = 1;
    for (const std::int64_t length : lengths) {
        dims.push_back(length_of(length));
        size *= std::max<std::size_t>(dims.back(), 1);
        if (size > element_limit)
            fail(fmt::format("the shape {} is above the limit of {} elements", lengths, element_limit));
    }
    return dims;
}

Dims broadcast_shape(const Dims& a, const Dims& b) {
    if (a.rank < b.rank) return broadcast_shape(b, a);
    Dims result = a;
    for (std::size_t i = 0, axis = a.rank - b.rank; i < b.rank; ++i, ++axis) {
        if (a[axis] != b[i] && a[axis] != 1 && b[i] != 1)
            fail(fmt::format("the shapes {} and {} do not broadcast", to_string(a), to_string(b)));
        if (a[axis] == 1) result[axis] = b[i];
    }
    return result;
}

Value stretch(const Value& x, const Dims& to) {
    // Where no element repeats it is a reshape, which keeps a sum open for the bounds.
    return x.rank() <= to.rank && Dims::filled(to.rank - x.rank(), 1) + x.dims() == to ? dyn::reshape(x, to)
                                                                                       : dyn::broadcast_to(x, to);
}

std::vector<Value> broadcast_all(std::vector<Value> values) {
    Dims dims;
    for (const Value& value : values) dims = broadcast_shape(dims, value.dims());
    for (Value& value : values) value = stretch(value, dims);
    return values;
}

Value take(const Value& x, std::size_t axis, const Value& indices) {
    const Value rows =
        dyn::gather(dyn::permute(x, Dims{axis} + Dims::iota(axis) + Dims::iota(x.rank()).sub(axis + 1)), indices);
    const Dims axes = Dims::iota(rows.rank());
    const std::size_t picks = indices.rank();
    return dyn::permute(rows, axes.sub(picks, picks + axis) + axes.sub(0, picks) + axes.sub(picks + axis));
}

Value stack(std::vector<Value> parts, std::size_t axis) {
    for (Value& part : parts) part = dyn::reshape(part, part.dims().sub(0, axis) + Dims{1} + part.dims().sub(axis));
    return dyn::concat(parts, axis);
}

}  // namespace tenon::onnx
