// The choices of one run, and what it reports.
#pragma once

#include <functional>
#include <optional>

#include "tenon/backend/executable.hpp"
#include "tenon/files/path.hpp"
#include "tenon/train/schedules.hpp"

namespace tenon::train {

/// A compiled Plan, or node by node. Both give the same bits.
enum class Execution : std::uint8_t { graph, eager };

/// The processor's arithmetic, or binary32 in software, which runs node by node. Both give the same bits.
enum class Arithmetic : std::uint8_t { native, ieee };

/// A finished step.
struct Step {
    std::size_t number = 0;  ///< From 1.
    double loss = 0;         ///< The mean over its batch, before the update.
};

/// The most steps of a run.
inline constexpr std::size_t step_limit = 1'000'000'000;

struct Options {
    std::size_t steps = 0;              ///< Optimizer updates, not epochs. Those before a resumption count.
    std::size_t samples_per_step = 32;  ///< Their gradients are averaged. The last batch of an epoch may be short.
    bool shuffle = true;                ///< Whether each epoch has an order of its own.
    std::uint64_t seed = 0;             ///< Of that order, and of dropout.

    optim::Schedule schedule{};          ///< Without one the rate is constant.
    std::optional<double> clip_value{};  ///< Limits the magnitude of each element of the gradient.
    std::optional<double> clip_norm{};   ///< Then scales the whole gradient down to this Euclidean norm.

    std::optional<Path> checkpoint{};  ///< Written after the last step, and replaced in one step.
    std::size_t checkpoint_every = 0;  ///< If not 0, it is also written after each multiple of this many steps.
    std::optional<Path> resume{};      ///< A checkpoint to go on from, in place of the model's state.

    std::function<void(const Step&)> log{};  ///< Called after each multiple of `log_every` steps.
    std::size_t log_every = 1;
    bool progress = true;  ///< Whether to draw a bar, if standard error is a terminal.
    bool measure = true;   ///< Whether to pass over the whole dataset for `loss_before` and `loss_after`.

    Execution execution = Execution::graph;
    Arithmetic arithmetic = Arithmetic::native;
    backend::Options backend{};
    /// Whether the ranks of an `mpirun` share each batch. All must then make the same call; rank 0 logs and saves.
    bool share = true;
};

/// What a run reports beside the model.
struct Report {
    /// The mean over the whole dataset, in evaluation mode. NaN if it was not measured.
    double loss_before = std::numeric_limits<double>::quiet_NaN();
    double loss_after = std::numeric_limits<double>::quiet_NaN();
    std::vector<double> losses{};  ///< `Step::loss` of each step, those before a resumption included.

    // What ran.
    DType scalar{};
    Execution execution = Execution::graph;
    Arithmetic arithmetic = Arithmetic::native;
    std::string backend{};  ///< The summary of the Plan of a step, or of the interpreter.

    /// Such as "steps=200 arithmetic=native scalar=Float32 loss=1.507706 -> 0.000020 execution=graph".
    std::string summary() const;
};

}  // namespace tenon::train
