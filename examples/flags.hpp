// The command line that the examples share.
#pragma once

#include <span>
#include <tenon/train/options.hpp>

namespace example {

/// What an example offers beside the common flags.
struct Lesson {
    std::string about;
    std::size_t steps = 0;  ///< The default of --steps. An example that does not train leaves it 0.
    std::string data{};     ///< The default of --data, if it reads any.
};

struct Flags {
    std::size_t steps = 0;
    std::uint64_t seed = 2026;
    std::string data;
    tenon::train::Execution execution = tenon::train::Execution::graph;
    tenon::train::Arithmetic arithmetic = tenon::train::Arithmetic::native;
    tenon::backend::Options backend;
    bool show_backend = false;

    /// `options`, with the steps, the seed and the choices of execution from the command line.
    tenon::train::Options applied_to(tenon::train::Options options) const;

    /// Prints a run's summary, and its backend if that was asked for.
    void print(const tenon::train::Report& report) const;
};

/// Sixteen hex digits of the SHA-256 of the elements, by which runs can be compared.
std::string digest(std::span<const tenon::Array> arrays);

/// Parses the command line and calls `body`. Returns the exit status: 0, or 2 after bad usage or a `tenon::Error`.
int run(int argc, char** argv, const Lesson& lesson, void (*body)(const Flags&));

}  // namespace example
