// A graph that is compiled when it is first run, and that any threads may run at once.
#pragma once

#include <functional>

#include "tenon/backend/executable.hpp"

namespace tenon::backend {

/// Copies share the compiled code. Each concurrent caller gets an `Executable` of its own, which is kept for later.
class SharedPlan {
public:
    SharedPlan();

    /// Runs the graph that `make` returns. `make` is called only when no compiled copy is free.
    void run(const std::function<Program()>& make, std::span<const void* const> inputs,
             std::span<void* const> outputs) const;

private:
    struct State;
    std::shared_ptr<State> state_;
};

}  // namespace tenon::backend
