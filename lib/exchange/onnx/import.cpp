// Reading a model: its inputs, then each node through its converter.
#include <fmt/ranges.h>

#include <filesystem>

#include "exchange/onnx/patterns.hpp"
#include "exchange/onnx/tensors.hpp"
#include "tenon/exchange/onnx.hpp"
#include "tenon/files/bytes.hpp"
#include "tenon/scalar/environment.hpp"

namespace tenon::onnx {
namespace {

constexpr std::int64_t first_opset = 7;
constexpr std::int64_t last_opset = 21;
constexpr std::size_t file_limit = (std::size_t{2} << 30) - 1;  // protobuf's own

const Converters& converters() {
    static const Converters table = [] {
        Converters all;
        for (const auto add : {add_elementwise, add_constants, add_arrangements, add_reductions, add_layers,
                               add_windows, add_recurrences, add_control})
            add(all);
        return all;
    }();
    return table;
}

bool is_standard(const std::string& domain) { return domain.empty() || domain == "ai.onnx"; }

std::string label(const proto::NodeProto& node, int index) {
    return fmt::format("node {} ({}{}{}{})", index, is_standard(node.domain()) ? "" : node.domain() + ".",
                       node.op_type(), node.name().empty() ? "" : " ", node.name());
}

void list_unsupported(const proto::GraphProto& graph, const std::string& within, std::vector<std::string>& list) {
    for (int i = 0; i < graph.node_size(); ++i) {
        const proto::NodeProto& node = graph.node(i);
        if (!is_standard(node.domain()) || !converters().contains(node.op_type()))
            list.push_back(label(node, i) + within);
        for (const auto& attribute : node.attribute()) {
            if (attribute.has_g()) list_unsupported(attribute.g(), " in " + label(node, i) + within, list);
        }
    }
}

class Importer {
public:
    Importer(const proto::ModelProto& model, std::string folder, const Options& options)
        : graph_{model.graph()}, folder_{std::move(folder)}, options_{options} {
        for (const auto& opset : model.opset_import()) {
            if (is_standard(opset.domain())) opset_ = opset.version();
        }
    }

    Program run() {
        std::vector<std::string> unsupported;
        list_unsupported(graph_, {}, unsupported);
        if (!unsupported.empty())
            fail(fmt::format("these operators are not supported:\n  {}", fmt::join(unsupported, "\n  ")));
        if (opset_ < first_opset || opset_ > last_opset)
            fail(fmt::format("it has opset {}, but {} to {} are supported", opset_, first_opset, last_opset));
        enter(graph_);
        declare_inputs();
        std::vector<Value> outputs;
        for (const Item& result : convert_all(graph_)) outputs.push_back(returned(result));
        if (outputs.empty()) fail("it has no outputs");
        return scope_.builder().finish(outputs);
    }

private:
    /// The names of one graph. Those of the graphs around it are visible too.
    struct Names {
        std::map<std::string, const proto::TensorProto*> initializers;
        std::map<std::string, Item> items;
    };

    void enter(const proto::GraphProto& graph) {
        Names& names = names_.emplace_back();
        for (const auto& tensor : graph.initializer()) names.initializers[tensor.name()] = &tensor;
    }

    std::vector<Item> convert_all(const proto::GraphProto& graph) {
        converted_ += 1 + static_cast<std::size_t>(graph.node_size());
        if (converted_ > node_limit) fail(fmt::format("it has more than {} nodes once unrolled", node_limit));
        for (int i = 0; i < graph.node_size(); ++i) {
            try {
                convert(graph.node(i));
            } catch (const Error& error) {
                fail(label(graph.node(i), i) + ": " + error.what());
            }
        }
        std::vector<Item> results;
        for (const auto& output : graph.output()) results.push_back(find(output.name()));
        return results;
    }

    std::vector<Item> call_body(const proto::GraphProto& body, const std::vector<Item>& arguments) {
        if (std::ssize(arguments) != body.input_size())
            fail(fmt::format("its body takes {} inputs, not {}", body.input_size(), arguments.size()));
        enter(body);
        for (std::size_t i = 0; const auto& input : body.input()) names_.back().items[input.name()] = arguments[i++];
        std::vector<Item> results = convert_all(body);
        names_.pop_back();
        return results;
    }

    void declare_inputs() {
        std::size_t count = 0;
        for (const auto& input : graph_.input()) {
            if (const auto fixed = options_.fixed.find(input.name()); fixed != options_.fixed.end()) {
                const Stored value = stored(fixed->second);
                names_.back().items[input.name()] = {scope_.builder().constant(value.array), value.kind};
            } else if (!names_.back().initializers.contains(input.name())) {
                try {
                    names_.back().items[input.name()] =
                        declare(input, count < options_.shapes.size() ? &options_.shapes[count] : nullptr);
                } catch (const Error& error) {
                    fail(fmt::format("input '{}': {}", input.name(), error.what()));
                }
                ++count;
            }
        }
        if (!options_.shapes.empty() && options_.shapes.size() != count)
            fail(fmt::format("it has {} inputs, but {} were given", count, options_.shapes.size()));
        for (const auto& [name, value] : options_.fixed) {
            if (!names_.back().items.contains(name)) fail("it has no input '" + name + "' to fix");
        }
    }

    Item declare(const proto::ValueInfoProto& input, const Dims* given) {
        if (!input.type().has_tensor_type()) fail("only tensors are supported");
        const auto& type = input.type().tensor_type();
        Ints lengths;
        std::vector<std::string> declared;
        for (const auto& axis : type.shape().dim()) {
            const bool symbolic =
                !axis.has_dim_value() || axis.dim_value() < 0 || (axis.dim_value() == 0 && lengths.empty());
            declared.push_back(!symbolic                  ? std::to_string(axis.dim_value())
                               : axis.dim_param().empty() ? "?"
                                                          : axis.dim_param());
            if (symbolic && given == nullptr && !lengths.empty())
                fail(fmt::format("the length '{}' of axis {} is symbolic; give the input's shape", declared.back(),
                                 lengths.size()));
            lengths.push_back(!symbolic ? axis.dim_value()
                              : given != nullptr && lengths.size() < given->rank
                                  ? static_cast<std::int64_t>((*given)[lengths.size()])
                                  : 1);
        }
        if (!type.has_shape() && given == nullptr) fail("it has no shape; give one");
        const Dims dims = type.has_shape() ? dims_of(lengths) : *given;
        if (given != nullptr && dims != *given)
            fail(fmt::format("its shape is [{}], not {}", fmt::join(declared, ", "), to_string(*given)));

        const auto make = [&](DType dtype, Item::Kind kind) {
            return Item{scope_.builder().input({dtype, dims}, input.name()), kind};
        };
        switch (type.elem_type()) {
            case proto::TensorProto::FLOAT: return make(dtype_of<float>, Item::real);
            case proto::TensorProto::DOUBLE: return make(dtype_of<double>, Item::real);
            case proto::TensorProto::INT32:
            case proto::TensorProto::INT64: return make(dtype_of<int>, Item::integer);
            case proto::TensorProto::BOOL:
                return {dyn::cast(make(dtype_of<bool>, Item::boolean).value, dtype_of<float>), Item::boolean};
            default:
                fail(fmt::format("its element type {} ({}) is not supported", type.elem_type(),
                                 proto::TensorProto::DataType_Name(type.elem_type())));
        }
    }

    /// Once for each tensor, however often a loop meets it.
    const Stored& decoded(const proto::TensorProto& tensor) {
        if (!decoded_.contains(&tensor)) decoded_[&tensor] = decode(tensor, folder_);
        return decoded_[&tensor];
    }

    /// An initializer is decoded when it is first used.
    const Item& find(const std::string& name) {
        for (auto names = names_.rbegin(); names != names_.rend(); ++names) {
            if (const auto found = names->items.find(name); found != names->items.end()) return found->second;
            const auto tensor = names->initializers.find(name);
            if (tensor == names->initializers.end()) continue;
            const Stored& value = decoded(*tensor->second);
            const Builder& builder = scope_.builder();
            return names->items[name] = {
                       value.kind == Item::real ? builder.parameter(name, value.array) : builder.constant(value.array),
                       value.kind};
        }
        fail("nothing before it produces the value '" + name + "'");
    }

    Attribute attribute(const proto::AttributeProto& from) {
        switch (from.type()) {
            case proto::AttributeProto::INT: return std::int64_t{from.i()};
            case proto::AttributeProto::FLOAT: return from.f();
            case proto::AttributeProto::STRING: return from.s();
            case proto::AttributeProto::INTS: return Ints{from.ints().begin(), from.ints().end()};
            case proto::AttributeProto::FLOATS: return std::vector<float>{from.floats().begin(), from.floats().end()};
            case proto::AttributeProto::STRINGS:
                return std::vector<std::string>{from.strings().begin(), from.strings().end()};
            case proto::AttributeProto::TENSOR: return decoded(from.t());
            case proto::AttributeProto::GRAPH:
                return Body{
                    [this, &from](const std::vector<Item>& arguments) { return call_body(from.g(), arguments); }};
            default: return {};
        }
    }

    void convert(const proto::NodeProto& node) {
        std::vector<Item> inputs;
        for (const std::string& name : node.input()) inputs.push_back(name.empty() ? Item{} : find(name));
        std::map<std::string, Attribute> attributes;
        for (const auto& from : node.attribute()) attributes[from.name()] = attribute(from);
        std::vector<std::string> names{node.output().begin(), node.output().end()};
        while (!names.empty() && names.back().empty()) names.pop_back();

        Call call{scope_, opset_, std::move(inputs), names.size(), std::move(attributes)};
        const Results results = converters().at(node.op_type())(call);
        call.require_all_read();
        if (results.size() < names.size())
            fail(fmt::format("it has {} outputs, but only {} are supported", names.size(), results.size()));
        for (std::size_t i = 0; i < names.size(); ++i) {
            Item result = results[i];
            require_within_node_limit(result.value);
            dims_of({result.value.dims().begin(), result.value.dims().end()});
            if (result.kind == Item::real) result.value = recognise_layer_norm(scope_, result.value);
            // Only exact arithmetic is folded here. Plans fold the rest, and bounds see its rounding.
            if (result.kind != Item::real && scope_.is_known(result.value))
                result.value = scope_.constant(scope_.numbers(result.value), result.value.dims());
            names_.back().items[names[i]] = result;
        }
    }

    Value returned(const Item& item) {
        return item.kind == Item::real
                   ? item.value
                   : scope_.convert(item.value, item.kind == Item::boolean ? dtype_of<bool> : dtype_of<int>);
    }

    const proto::GraphProto& graph_;
    Folder folder_;
    std::map<const proto::TensorProto*, Stored> decoded_;
    const Options& options_;
    std::int64_t opset_ = 0;
    Scope scope_;
    std::vector<Names> names_;
    std::size_t converted_ = 0;
};

}  // namespace

Program read(const Path& path, const Options& options) {
    const StandardArithmetic standard;
    proto::ModelProto model;
    const auto parse = [&](const files::Contents& file) {
        return model.ParseFromArray(file.bytes.data(), static_cast<int>(file.bytes.size()));
    };
    if (!parse(files::read_contents(path, file_limit)) || !model.has_graph())
        fail(path.text + ": it is not an ONNX model");
    try {
        return Importer{model, std::filesystem::path{path.text}.parent_path(), options}.run();
    } catch (const Error& error) {
        fail(path.text + ": " + error.what());
    }
}

}  // namespace tenon::onnx
