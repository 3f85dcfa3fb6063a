// Writing a graph as ONNX.
#include <fmt/core.h>

#include <numeric>

#include "exchange/onnx/tensors.hpp"
#include "tenon/exchange/onnx.hpp"
#include "tenon/files/bytes.hpp"
#include "tenon/ops/primitives.hpp"

namespace tenon::onnx {
namespace {

using Names = std::vector<std::string>;
using Attributes = std::map<std::string, std::variant<std::int64_t, Ints>>;

Ints ints_of(const Dims& dims) { return {dims.begin(), dims.end()}; }
std::int64_t signed_of(std::size_t number) { return static_cast<std::int64_t>(number); }

int element_type(DType dtype) {
    if (dtype == dtype_of<float>) return proto::TensorProto::FLOAT;
    if (dtype == dtype_of<double>) return proto::TensorProto::DOUBLE;
    if (dtype == dtype_of<int>) return proto::TensorProto::INT32;
    if (dtype == dtype_of<std::int64_t>) return proto::TensorProto::INT64;
    if (dtype == dtype_of<bool>) return proto::TensorProto::BOOL;
    fail("the element type " + to_string(dtype) + " cannot be written");
}

const std::map<std::string_view, std::string> same_operators{{"neg", "Neg"},
                                                             {"add", "Add"},
                                                             {"sub", "Sub"},
                                                             {"mul", "Mul"},
                                                             {"div", "Div"},
                                                             {"max", "Max"},
                                                             {"min", "Min"},
                                                             {"relu", "Relu"},
                                                             {"abs", "Abs"},
                                                             {"sqrt", "Sqrt"},
                                                             {"inv", "Reciprocal"},
                                                             {"exp", "Exp"},
                                                             {"log", "Log"},
                                                             {"sin", "Sin"},
                                                             {"cos", "Cos"},
                                                             {"tanh", "Tanh"},
                                                             {"sigmoid", "Sigmoid"},
                                                             {"softplus", "Softplus"},
                                                             {"erf", "Erf"},
                                                             {"softmax", "Softmax"},
                                                             {"alias", "Identity"},
                                                             {"detach", "Identity"},
                                                             {"batch_mean", "Identity"}};

class Exporter {
public:
    Exporter(const Program& program, proto::GraphProto& graph)
        : program_{program}, graph_{graph}, names_(program.nodes.size()) {}

    void run() {
        for (const NodeId id : program_.inputs)
            describe(*graph_.add_input(), names_[id] = unique(program_.nodes[id].name, "input"), id);
        for (NodeId id = 0; id < names_.size(); ++id) {
            node_ = &program_.nodes[id];
            try {
                if (node_->has_value()) names_[id] = constant(node_->value, node_->name);
                if (node_->is_source()) continue;
                const auto same = same_operators.find(node_->op.name());
                names_[id] = same != same_operators.end()
                                 ? add(same->second, operands())
                                 : prim::All::visit<std::string>(
                                       node_->op, [&](const auto& primitive) { return write(primitive); });
            } catch (const Error& error) {
                fail(program_.label(id) + ": " + error.what());
            }
        }
        for (const NodeId id : program_.outputs)
            describe(*graph_.add_output(), add("Identity", {names_[id]}, {}, "output"), id);
    }

private:
    std::string unique(const std::string& wanted, const char* otherwise) {
        const std::string stem = wanted.empty() ? otherwise : wanted;
        std::string name = stem;
        while (!taken_.insert(name).second) name = fmt::format("{}_{}", stem, ++repeats_[stem]);
        return name;
    }

    void describe(proto::ValueInfoProto& info, const std::string& name, NodeId id) const {
        const Type& type = program_.nodes[id].type;
        info.set_name(name);
        auto& tensor = *info.mutable_type()->mutable_tensor_type();
        tensor.set_elem_type(element_type(type.dtype));
        auto& shape = *tensor.mutable_shape();
        for (const std::size_t length : type.dims) shape.add_dim()->set_dim_value(signed_of(length));
    }

    std::string constant(const Array& array, const std::string& name = {}) {
        proto::TensorProto& tensor = *graph_.add_initializer();
        tensor.set_name(unique(name, "constant"));
        tensor.set_data_type(element_type(array.dtype()));
        for (const std::size_t length : array.dims()) tensor.add_dims(signed_of(length));
        tensor.set_raw_data(array.block().get(), array.size() * array.dtype().bits / 8);
        return tensor.name();
    }
    std::string list(const Ints& ints) {
        return constant(
            Array::build<std::int64_t>({ints.size()}, [&](std::int64_t* out) { std::ranges::copy(ints, out); }));
    }
    std::string number(double value) { return constant(Builder{}.number(value, node_->type.dtype).node().value); }

    std::string add(const std::string& op, const Names& inputs, const Attributes& attributes = {},
                    const char* stem = "value") {
        proto::NodeProto& node = *graph_.add_node();
        node.set_op_type(op);
        for (const std::string& input : inputs) node.add_input(input);
        for (const auto& [name, value] : attributes) {
            proto::AttributeProto& attribute = *node.add_attribute();
            attribute.set_name(name);
            attribute.set_type(value.index() == 0 ? proto::AttributeProto::INT : proto::AttributeProto::INTS);
            if (value.index() == 0) attribute.set_i(std::get<0>(value));
            for (const std::int64_t entry : value.index() == 0 ? Ints{} : std::get<1>(value)) attribute.add_ints(entry);
        }
        node.add_output(unique({}, stem));
        return node.output(0);
    }

    const std::string& in(std::size_t i) const { return names_[node_->parents[i]]; }
    const Dims& dims(std::size_t i) const { return program_.nodes[node_->parents[i]].type.dims; }
    Names operands() const {
        Names names;
        for (const NodeId parent : node_->parents) names.push_back(names_[parent]);
        return names;
    }
    std::string reshaped(const std::string& x, const Dims& to) {
        return add("Reshape", {x, list(ints_of(to))}, {{"allowzero", 1}});
    }
    std::string converted(const std::string& x) { return add("Cast", {x}, {{"to", element_type(node_->type.dtype)}}); }

    /// Gathers along `axis` by a table, in which 0 stands for a zero and i + 1 for entry i.
    std::string by_table(const std::string& x, std::size_t axis, std::size_t rank, const Ints& table) {
        Ints pads(2 * rank);
        pads[axis] = 1;
        return add("Gather", {add("Pad", {x, list(pads)}), list(table)}, {{"axis", signed_of(axis)}});
    }

    template <class P>
    static std::string write(const P& /*primitive*/) {
        fail("it has no ONNX form");
    }
    std::string write(const prim::Square& /*primitive*/) { return add("Mul", {in(0), in(0)}); }
    std::string write(const prim::Less& /*primitive*/) { return converted(add("Less", operands())); }
    std::string write(const prim::Equal& /*primitive*/) { return converted(add("Equal", operands())); }
    std::string write(const prim::Select& /*primitive*/) {
        return add("Where", {add("Equal", {in(0), number(0)}), in(2), in(1)});
    }
    std::string write(const prim::Cast& /*primitive*/) { return converted(in(0)); }
    std::string write(const prim::Argmax& argmax) {
        return converted(add("ArgMax", operands(), {{"axis", signed_of(argmax.axis)}, {"keepdims", 0}}));
    }
    std::string write(const prim::Reshape& reshape) { return reshaped(in(0), reshape.to); }
    std::string write(const prim::Permute& permute) {
        return add("Transpose", operands(), {{"perm", ints_of(permute.axes)}});
    }
    std::string write(const prim::Broadcast& broadcast) { return add("Expand", {in(0), list(ints_of(broadcast.to))}); }
    std::string write(const prim::Concat& concat) {
        return add("Concat", operands(), {{"axis", signed_of(concat.axis)}});
    }
    std::string write(const prim::Sum& sum) {
        return add("ReduceSum", {in(0), list(ints_of(Dims::iota(sum.last).sub(sum.first)))},
                   {{"keepdims", 0}, {"noop_with_empty_axes", 1}});
    }
    std::string write(const prim::Amax& amax) {
        return amax.first == amax.last
                   ? in(0)
                   : add("ReduceMax", operands(),
                         {{"axes", ints_of(Dims::iota(amax.last).sub(amax.first))}, {"keepdims", 0}});
    }

    std::string write(const prim::Slice& slice) {
        const auto one = [&](std::size_t value) { return list({signed_of(value)}); };
        return add("Slice", {in(0), one(slice.start), one(slice.start + slice.count * slice.step), one(slice.axis),
                             one(slice.step)});
    }

    std::string write(const prim::Embed& embed) {
        Ints table(embed.length);
        for (std::size_t i = 0; i < dims(0)[embed.axis]; ++i) table[embed.start + i * embed.step] = signed_of(i + 1);
        return by_table(in(0), embed.axis, dims(0).rank, table);
    }

    std::string write(const prim::Windows& windows) {
        const std::size_t axis = dims(0).rank - 2;
        const Dims plane = dims(0).sub(axis);
        const Dims taps = node_->type.dims.sub(axis);
        Ints places(plane.size());
        std::iota(places.begin(), places.end(), 1);
        Ints table(taps.size());
        windows.run<std::int64_t>({}, {table.data(), taps}, {places.data(), plane});
        return reshaped(by_table(reshaped(in(0), {dims(0).size(0, axis), plane.size()}), 1, 2, table),
                        node_->type.dims);
    }

    std::string write(const prim::Gather& gather) {
        const std::size_t shared = gather.shared_axes;
        if (shared == 0) return add("Gather", operands());
        // The tables become one, and each index moves to its own table's part.
        const std::size_t tables = dims(0).size(0, shared);
        const Array starts =
            Array::build<int>(dims(0).sub(0, shared) + Dims::filled(dims(1).rank - shared, 1), [&](int* out) {
                for (std::size_t i = 0; i < tables; ++i) out[i] = static_cast<int>(i * dims(0)[shared]);
            });
        return add("Gather", {reshaped(in(0), Dims{dims(0).size(0, shared + 1)} + dims(0).sub(shared + 1)),
                              add("Add", {in(1), constant(starts)})});
    }

    std::string write(const prim::Matmul& matmul) {
        const std::size_t rank = dims(1).rank;
        const Attributes swap{{"perm", ints_of(Dims::iota(rank - 2) + Dims{rank - 1, rank - 2})}};
        return add("MatMul", {in(0), matmul.transposed ? add("Transpose", {in(1)}, swap) : in(1)});
    }

    std::string write(const prim::Conv& conv) {
        if (conv.form == prim::Conv::weights) fail("the gradient of a convolution's weights has no ONNX form");
        const auto [rows, columns] = conv.window;
        Attributes attributes{{"group", signed_of(conv.groups)},
                              {"strides", ints_of({rows.stride, columns.stride})},
                              {"dilations", ints_of({rows.dilation, columns.dilation})},
                              {"pads", ints_of({rows.before, columns.before, rows.after, columns.after})}};
        const auto rest = [](const Slide& slide, std::size_t length) {
            return (slide.before + length + slide.after - slide.span()) % slide.stride;
        };
        if (conv.form == prim::Conv::transposed)
            attributes["output_padding"] = ints_of({rest(rows, conv.height), rest(columns, conv.width)});
        const std::size_t axis = dims(0).rank - 3;
        const std::string images = reshaped(in(0), Dims{dims(0).size(0, axis)} + dims(0).sub(axis));
        return reshaped(add(conv.form == prim::Conv::forward ? "Conv" : "ConvTranspose", {images, in(1)}, attributes),
                        node_->type.dims);
    }

    /// Written out, with a product for the square, so that no runtime takes it for its one-pass kernel.
    std::string write(const prim::Standardize& standardize) {
        const auto mean = [&](const std::string& x) { return add("ReduceMean", {x}, {{"axes", Ints{-1}}}); };
        const std::string centred = add("Sub", {in(0), mean(in(0))});
        return add("Div",
                   {centred,
                    add("Sqrt", {add("Add", {mean(add("Mul", {centred, centred})), number(standardize.epsilon())})})});
    }

    const Program& program_;
    proto::GraphProto& graph_;
    const Node* node_ = nullptr;
    Names names_;
    std::set<std::string> taken_;
    std::map<std::string, std::size_t> repeats_;
};

}  // namespace

void write(const Program& program, const Path& path) {
    ir::validate(program);
    proto::ModelProto model;
    model.set_ir_version(8);
    model.set_producer_name("tenon");
    model.add_opset_import()->set_version(17);
    model.mutable_graph()->set_name("tenon");
    Exporter{program, *model.mutable_graph()}.run();
    if (model.ByteSizeLong() > std::numeric_limits<int>::max())
        fail("cannot write " + path.text + ": an ONNX file holds at most 2 GiB");
    files::write_bytes(path, model.SerializeAsString());
}

}  // namespace tenon::onnx
