// The commands that take a network alone: info and run.
#include <fmt/core.h>

#include <chrono>

#include "cli/commands.hpp"
#include "tenon/cert/check.hpp"
#include "tenon/exchange/emit.hpp"
#include "tenon/exchange/onnx.hpp"
#include "tenon/files/npy.hpp"
#include "tenon/ir/interpreter.hpp"
#include "tenon/ir/software_types.hpp"

namespace tenon::cli {
namespace {

std::string dot_graph(const Program& program) {
    std::string text = "digraph {\n  node [shape=box];\n";
    for (NodeId id = 0; id < program.nodes.size(); ++id) {
        const Node& node = program.nodes[id];
        std::string name;
        for (const char c : printable(node.name))
            name += c == '"' || c == '\\' ? std::string{'\\', c} : c == '&' ? "&amp;" : std::string{c};
        text += fmt::format("  n{} [label=\"{} {}\\n{}\"];\n", id, dyn::describe(node.op), name, to_string(node.type));
        for (const NodeId parent : node.parents) text += fmt::format("  n{} -> n{};\n", parent, id);
    }
    return text + "}\n";
}

/// The array in the input's element type. Only reals may be rounded.
Array converted(const Array& array, DType dtype, const std::string& file) {
    Array result = ir::builtin_arithmetic(dtype)->convert(array);
    if (dtype.is_real()) return result;
    const Array before = ir::arithmetic<double>().convert(array);
    const Array after = ir::arithmetic<double>().convert(result);
    if (!std::equal(before.data<double>(), before.data<double>() + array.size(), after.data<double>()))
        fail(file + " holds a number that does not fit " + to_string(dtype));
    return result;
}

std::vector<Array> interpret(const Program& program, const Arguments& arguments, const std::vector<Array>& inputs) {
    const auto uses = [&](DType dtype) {
        return std::ranges::any_of(program.nodes, [&](const Node& node) { return node.type.dtype == dtype; });
    };
    const bool wide = uses(dtype_of<double>);
    if (wide && (arguments.arithmetic == "ieee" || uses(dtype_of<float>)))
        fail("this graph has float64 nodes, so it runs only with --execution graph --arithmetic native");
    const ir::Arithmetic& reals = wide                             ? ir::arithmetic<double>()
                                  : arguments.arithmetic == "ieee" ? ir::arithmetic<Binary32>()
                                                                   : ir::arithmetic<float>();
    const std::vector<Array> values = ir::evaluate(program, reals, arguments.backend.profile, inputs);
    std::vector<Array> results;
    for (const NodeId id : program.outputs)
        results.push_back(ir::builtin_arithmetic(program.nodes[id].type.dtype)->convert(values[id]));
    return results;
}

}  // namespace

std::string printable(std::string text, bool keep_lines) {
    std::ranges::replace_if(
        text, [=](unsigned char c) { return (c < ' ' || c == 0x7f) && !(keep_lines && c == '\n'); }, '?');
    return text;
}

void Outcome::add_backend(const Arguments& arguments, const Program& program) {
    if (!arguments.show_backend) return;
    const backend::Executable plan{program, arguments.backend};
    text += plan.summary() + '\n' + backend::to_text(plan.audit());
    json["backend"] = plan.summary();
    for (const backend::AuditRow& row : plan.audit()) {
        json["audit"].push_back(
            {{"node", row.node}, {"op", row.op}, {"kernel", row.kernel}, {"order", row.order}, {"fused", row.fused}});
    }
}

void Outcome::time(const Arguments& arguments, const std::function<void()>& work) {
    work();
    std::vector<double> times(arguments.repeat);
    for (double& time : times) {
        const auto start = std::chrono::steady_clock::now();
        work();
        time = std::chrono::duration<double, std::micro>{std::chrono::steady_clock::now() - start}.count();
    }
    if (times.empty()) return;
    std::ranges::sort(times);
    json["microseconds"] = times[times.size() / 2];
    text += fmt::format("median of {} runs: {:.2f} microseconds\n", times.size(), times[times.size() / 2]);
}

Outcome info(const Arguments& arguments) {
    const Program program = onnx::read(arguments.network);
    if (arguments.dot) return {dot_graph(program), {{"dot", dot_graph(program)}}};

    Outcome outcome;
    for (const auto& [what, ids] : {std::pair{"input", &program.inputs}, std::pair{"output", &program.outputs}}) {
        for (const NodeId id : *ids) {
            const Node& node = program.nodes[id];
            outcome.text += fmt::format("{}: {} {}\n", what, to_string(node.type), printable(node.name));
            const std::vector<std::size_t> shape{node.type.dims.begin(), node.type.dims.end()};
            outcome.json[std::string{what} + "s"].push_back(
                {{"name", node.name}, {"type", to_string(node.type.dtype)}, {"shape", shape}});
        }
    }
    std::size_t parameters = 0;
    std::map<std::string_view, std::size_t> counts;
    for (const Node& node : program.nodes) {
        if (node.op.is<source::Parameter>()) parameters += node.value.size();
        if (!node.is_source()) ++counts[node.op.name()];
    }
    outcome.json["parameters"] = parameters;
    outcome.text += fmt::format("parameters: {}\noperations:\n", parameters);
    for (const auto& [name, count] : counts) {
        outcome.text += fmt::format("  {:<12} {}\n", name, count);
        outcome.json["operations"][std::string{name}] = count;
    }
    const std::size_t covered = cert::coverage(cert::Registry::standard(), program).covered;
    outcome.json["nodes"] = program.nodes.size();
    outcome.json["nodes_with_contracts"] = covered;
    outcome.text += fmt::format("contracts cover {} of {} nodes\n", covered, program.nodes.size());
    outcome.add_backend(arguments, program);
    return outcome;
}

Outcome run(const Arguments& arguments) {
    std::vector<Array> inputs;
    onnx::Options options;
    for (const std::string& file : arguments.inputs)
        options.shapes.push_back(inputs.emplace_back(files::read_npy(file)).dims());
    const Program program = onnx::read(arguments.network, options);
    if (inputs.size() != program.inputs.size() || arguments.outputs.size() != program.outputs.size()) {
        fail(fmt::format("{} takes {} --input and {} --output files", arguments.network, program.inputs.size(),
                         program.outputs.size()));
    }
    std::vector<const void*> addresses;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
        inputs[i] = converted(inputs[i], program.nodes[program.inputs[i]].type.dtype, arguments.inputs[i]);
        addresses.push_back(inputs[i].block().get());
    }

    Outcome outcome;
    std::vector<Array> results;
    if (arguments.execution == "graph" && arguments.arithmetic == "native") {
        backend::Executable plan{program, arguments.backend};
        std::span<const Array> latest;
        outcome.time(arguments, [&] { latest = plan.run(addresses); });
        results.assign(latest.begin(), latest.end());
    } else {
        outcome.time(arguments, [&] { results = interpret(program, arguments, inputs); });
    }
    for (std::size_t i = 0; i < results.size(); ++i) {
        files::write_npy(arguments.outputs[i], results[i]);
        outcome.text += fmt::format("wrote {} to {}\n", to_string(results[i].type()), arguments.outputs[i]);
    }
    outcome.json["outputs"] = arguments.outputs;
    outcome.add_backend(arguments, program);
    return outcome;
}

Outcome emit(const Arguments& arguments) {
    const Program program = onnx::read(arguments.network);
    const std::string& file = arguments.outputs[0];
    const auto [weights, workspace] = firmware::emit(program, file, {arguments.name, arguments.backend.profile});
    Outcome outcome{fmt::format("wrote {}: {}::run takes {} bytes of weights and {} of workspace\n", file,
                                arguments.name, weights, workspace),
                    {{"header", file}, {"weight_bytes", weights}, {"workspace_bytes", workspace}}};
    outcome.add_backend(arguments, program);
    return outcome;
}

}  // namespace tenon::cli
