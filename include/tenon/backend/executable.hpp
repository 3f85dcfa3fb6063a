// A compiled schedule for an untyped graph.
#pragma once

#include <span>

#include "tenon/backend/profile.hpp"

namespace tenon::backend {

/// How to compile. Only the profile bears on the results.
struct Options {
    Profile profile = Profile::checked_cpu();
    std::size_t threads = 0;  ///< 0 takes the cores that this process may use. Small work stays on the caller's thread.
    std::string simd{};       ///< One of `simd_targets()`; empty takes the first.
};

/// The instruction sets that this processor and this build share, best first. The last is "portable".
std::vector<std::string> simd_targets();

/// Says that the caller passes one address for an input and an output, so that a call updates it in place.
struct Update {
    std::size_t input;
    std::size_t output;
};

/// It owns its packed weights, its arena and its threads. One thread at a time may call it.
class Executable {
public:
    explicit Executable(const Program& program, const Options& options = {}, std::span<const Update> updates = {});
    Executable(Executable&&) noexcept;
    Executable& operator=(Executable&&) noexcept;
    ~Executable();

    /// Runs on row-major memory of the graph's types, and allocates nothing. Outputs overlap nothing, but for updates.
    void run(std::span<const void* const> inputs, std::span<void* const> outputs);

    /// Runs into memory of its own. It allocates only if the caller still shares the results of two earlier calls.
    std::span<const Array> run(std::span<const void* const> inputs);

    /// The kernel of each node of the graph that was compiled.
    const std::vector<AuditRow>& audit() const;

    /// Such as "checked_cpu on AVX2, 2 threads: 2 cpu.product, 3 cpu.map in 2 steps".
    std::string summary() const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace tenon::backend
