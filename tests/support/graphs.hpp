// Random graphs over the list of primitives. A primitive without a recipe in graphs.cpp does not compile.
#pragma once

#include "support/random.hpp"
#include "tenon/graph/program.hpp"
#include "tenon/scalar/policy.hpp"

namespace tenon::test {

struct GraphOptions {
    DType dtype = dtype_of<float>;
    std::size_t steps = 6;
    std::size_t longest_axis = 5;
    bool awkward = false;     ///< Whether weights are `Random::awkward`.
    std::string_view only{};  ///< The primitive of every step; by default any.
    std::vector<std::string_view> never{};
    bool conversions = false;  ///< Whether steps also pass through integers and bools that depend on the input.
};

/// A graph with one input and one output.
Program random_graph(Random& random, const GraphOptions& options);

/// The names of the primitives that keep their element type. `GraphOptions::conversions` brings in the others.
std::vector<std::string_view> primitive_names();

inline const Type& input_type(const Program& program) { return program.nodes[program.inputs[0]].type; }

/// The first output, from the interpreter in the graph's own built-in type.
Array interpret(const Program& program, const std::vector<Array>& arguments,
                const Policy& policy = Policy::reference());

}  // namespace tenon::test
