// The loop of a run.
#include "tenon/train/fit.hpp"

#include <fmt/core.h>

#include "train/checkpoint.hpp"
#include "train/evaluator.hpp"
#include "train/progress.hpp"
#include "train/watch.hpp"
#include "verify/digest.hpp"

namespace tenon::train {
namespace {

bool is_due(std::size_t done, std::size_t every) { return every != 0 && done % every == 0; }

/// Ranks that start alike stay alike, unless their optimizers differ.
void require_same_state(backend::Team& team, std::string_view what, const Stepper& stepper,
                        const std::function<void(verify::Hash&)>& more) {
    if (team.size() == 1) return;
    verify::Hash hash;
    for (const Array& array : stepper.memory()) hash.add(array);
    more(hash);
    team.agree(fmt::format("{}; for each to train alone, set `share` to false", what), hash.hex());
}

/// Takes the steps that `losses` lacks.
void take_steps(const nn::Problem& problem, Stepper& stepper, const Checkpoints& checkpoints, const Options& options,
                std::vector<double>& losses) {
    backend::Team& team = backend::Team::of(options.share);
    Watch watch{problem.slots, stepper, losses.size()};
    Progress progress{options.progress && team.leads(), losses.size(), options.steps};
    const auto save = [&] {
        watch.mark(losses.size());  // a spoilt state never replaces a good checkpoint
        require_same_state(team, "their optimizers or schedules", stepper, [](verify::Hash& /*hash*/) {});
        if (options.checkpoint && team.leads()) checkpoints.save(*options.checkpoint, losses);
    };
    losses.reserve(options.steps);
    for (std::size_t done = losses.size() + 1; done <= options.steps; ++done) {
        const double loss = losses.emplace_back(stepper.step(done - 1));
        if (!std::isfinite(loss)) watch.explain(done);
        if (is_due(done, Watch::period)) watch.mark(done);
        if (done < options.steps && is_due(done, options.checkpoint_every)) save();
        if (options.log && team.leads() && is_due(done, options.log_every)) {
            progress.erase();
            options.log({done, loss});
        }
        progress.update(done, loss);
    }
    save();
    team.meet("the end of a run", {});
}

}  // namespace

Report fit(nn::Problem& problem, const std::vector<data::Column>& columns, const optim::Rule& optimizer,
           const Options& options) {
    if (problem.dtype != dtype_of<float> && problem.dtype != dtype_of<double>)
        fail("the trainer takes a model in float32 or float64, not in " + to_string(problem.dtype));
    if (options.steps > step_limit)
        fail(fmt::format("{} steps were asked for; the limit is {}", options.steps, step_limit));
    const StandardArithmetic standard;
    Stepper stepper{problem, columns, optimizer, options};
    const Checkpoints checkpoints{problem, stepper, data::samples_in(columns), options};
    Report report{.scalar = problem.dtype,
                  .execution = execution_of(options),
                  .arithmetic = options.arithmetic,
                  .backend = stepper.summary()};
    if (options.resume) report.losses = checkpoints.load(*options.resume);
    if (report.losses.size() > options.steps) {
        fail(fmt::format("cannot resume from {}: it is at step {}, past the run's {} steps", options.resume->text,
                         report.losses.size(), options.steps));
    }

    backend::Team& team = backend::Team::of(options.share);
    require_same_state(team, "the model, the data or the options", stepper, [&](verify::Hash& hash) {
        for (const data::Column& column : columns) hash.add(column.array);
        hash.add(verify::graph_digests(problem.training(), [](NodeId /*id*/) { return true; }).first);
        hash.add(fmt::format("{} {} {} {} {} {} {} {}", report.losses.size(), options.steps, options.samples_per_step,
                             options.shuffle, options.seed, options.checkpoint_every, options.measure,
                             options.backend.profile.name));
    });

    const std::span state = std::span{stepper.memory()}.first(problem.slots.size());
    std::optional<Evaluator> evaluate;
    if (options.measure) evaluate.emplace(problem, columns, options, team);
    if (evaluate) report.loss_before = (*evaluate)(state, fmt::format("before step {}", report.losses.size() + 1));
    take_steps(problem, stepper, checkpoints, options, report.losses);
    if (evaluate) report.loss_after = (*evaluate)(state, "after the last step");
    problem.state.assign(state.begin(), state.end());
    return report;
}

std::string Report::summary() const {
    return fmt::format("steps={} arithmetic={} scalar=Float{} {}execution={}", losses.size(),
                       arithmetic == Arithmetic::ieee ? "ieee" : "native", scalar.bits,
                       std::isnan(loss_after) ? "" : fmt::format("loss={:.6f} -> {:.6f} ", loss_before, loss_after),
                       execution == Execution::eager ? "eager" : "graph");
}

}  // namespace tenon::train
