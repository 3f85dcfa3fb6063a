// ONNX models, in and out.
#pragma once

#include <map>

#include "tenon/files/path.hpp"
#include "tenon/ir/graph.hpp"

namespace tenon::onnx {

struct Options {
    /// The shape of each input, in order. Without them, a symbolic leading length is 1 and any other is an error.
    std::vector<Dims> shapes{};
    /// Inputs to hold at a value, by name. They are no longer arguments.
    std::map<std::string, Array> fixed{};
};

/// The graph in an ONNX file of opset 7 to 21, gzipped or not. Integer inputs become `int`.
/// Fails with a list of all nodes whose operators are not supported, or else at the first node that cannot be read.
Program read(const Path& path, const Options& options = {});

/// Writes opset 17, replacing the file in one step.
void write(const Program& program, const Path& path);

namespace detail {

template <class Signature>
struct Loader;

template <class Out, class... In>
struct Loader<Out(In...)> {
    static Graph<Out(In...)> load(const Path& path) {
        Program program = read(path, {.shapes = {In::shape::dims...}});
        try {
            return Graph<Out(In...)>{std::move(program)};
        } catch (const Error& error) {
            fail(path.text + ": " + error.what());
        }
    }
};

}  // namespace detail

/// `load<Out(In...)>(path)`: the typed graph. Symbolic lengths take those of `In...`, and all others must match.
template <class Signature>
    requires std::is_function_v<Signature>
Graph<Signature> load(const Path& path) {
    return detail::Loader<Signature>::load(path);
}

template <class Signature>
void save(const Graph<Signature>& graph, const Path& path) {
    write(graph.program(), path);
}

}  // namespace tenon::onnx
