// The node store behind a graph under construction.
#include "tenon/graph/value.hpp"

#include <algorithm>
#include <deque>

#include "tenon/scalar/environment.hpp"

namespace tenon {

struct Builder::State {
    std::deque<Node> nodes;  // references to nodes outlive later appends
    std::vector<NodeId> inputs;
    bool finished = false;
};

Builder::Builder() : state_{std::make_shared<State>()} {}
Builder::Builder(const Builder&) = default;
Builder::Builder(Builder&&) noexcept = default;
Builder& Builder::operator=(const Builder&) = default;
Builder& Builder::operator=(Builder&&) noexcept = default;
Builder::~Builder() = default;

Value Builder::input(const Type& type, std::string name) const {
    Value value = append({source::Input{}, {}, type, std::move(name)});
    state_->inputs.push_back(value.id());
    return value;
}

Value Builder::parameter(std::string name, const Array& value) const {
    return append({source::Parameter{}, {}, value.type(), std::move(name), value});
}

Value Builder::constant(const Array& value) const { return append({source::Constant{}, {}, value.type(), {}, value}); }

Value Builder::number(double value, DType dtype) const {
    return numbers(dtype, Array::build<double>({}, [&](double* out) { *out = value; }));
}

Value Builder::numbers(DType dtype, const Array& binary64) const {
    const StandardArithmetic standard;
    Array held = binary64;
    visit_builtin(dtype, [&]<class T>(T /*zero*/) {
        held = Array::build<T>(binary64.dims(), [&](T* out) {
            for (const double x : std::span{binary64.data<double>(), binary64.size()}) *out++ = static_cast<T>(x);
        });
    });
    return append({source::Constant{}, {}, {dtype, binary64.dims()}, {}, held});
}

Value Builder::append(Node node) const {
    if (state_->finished) fail("a Var was used after the trace that made it had ended");
    state_->nodes.push_back(std::move(node));
    return (*this)[state_->nodes.size() - 1];
}

Value Builder::operator[](NodeId id) const { return {*this, id}; }

const Node& Builder::node(NodeId id) const {
    if (!state_) fail("an empty graph value was used");
    return state_->nodes[id];
}

void Builder::require_own(const Value& value) const {
    if (value.builder() != *this) fail("a Var of another trace was used; pass it in as an argument");
}

void Value::require(const Type& wanted) const {
    if (type() != wanted) require_type(type(), wanted, "the graph value");
}

Program Builder::finish(std::span<const Value> outputs) const {
    const std::deque<Node>& nodes = state_->nodes;
    std::vector<bool> live(nodes.size());
    for (const Value& output : outputs) {
        require_own(output);
        live[output.id()] = true;
    }
    for (const NodeId input : state_->inputs) live[input] = true;
    for (NodeId id = nodes.size(); id-- > 0;) {
        if (!live[id]) continue;
        for (const NodeId parent : nodes[id].parents) live[parent] = true;
    }

    Program program;
    program.nodes.reserve(static_cast<std::size_t>(std::count(live.begin(), live.end(), true)));
    std::vector<NodeId> renamed(nodes.size());
    for (NodeId id = 0; id < nodes.size(); ++id) {
        if (!live[id]) continue;
        renamed[id] = program.nodes.size();
        for (NodeId& parent : program.nodes.emplace_back(nodes[id]).parents) parent = renamed[parent];
    }
    for (const NodeId input : state_->inputs) program.inputs.push_back(renamed[input]);
    for (const Value& output : outputs) program.outputs.push_back(renamed[output.id()]);
    state_->finished = true;
    return program;
}

}  // namespace tenon
