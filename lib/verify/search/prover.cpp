// Starting the threads of a search, keeping its time, and wording its verdict.
#include <fmt/core.h>

#include <thread>

#include "backend/cpu/pool.hpp"
#include "tenon/scalar/environment.hpp"
#include "verify/proof/file.hpp"
#include "verify/search/partners.hpp"
#include "verify/search/worker.hpp"

namespace tenon::verify {
namespace {

/// With more inputs than this that vary, halving each one once takes too many domains.
constexpr std::size_t few_inputs = 20;

bool splits_neurons(const Property& property, Splitting splitting) {
    if (splitting != Splitting::automatic) return splitting == Splitting::neurons;
    return std::ranges::any_of(property.regions, [&](const Region& region) {
        std::size_t varying = 0;
        for (std::size_t i = 0; i < property.inputs; ++i)
            varying += region.inner.lower.data<float>()[i] < region.inner.upper.data<float>()[i] ? 1U : 0U;
        return varying > few_inputs;
    });
}

Array array_of(const Dims& dims, const std::vector<float>& values) {
    return Array::build<float>(dims, [&](float* out) { std::ranges::copy(values, out); });
}

}  // namespace

class Prover::State {
public:
    State(const Program& program, ProveOptions options)
        : program_{linear::returning(program)}, options_{std::move(options)}, team_{backend::Team::of(options_.share)} {
        if (options_.backend.threads > 1024) fail("the limit on threads is 1024");
        options_.seed += team_.rank();
    }

    double timeout() const { return options_.timeout; }

    Verdict<> decide(const Property& property, double timeout) {
        if (!(timeout >= 0)) fail(fmt::format("the timeout is {}, but must not be negative", timeout));
        const Clock::time_point start = Clock::now();
        const Goal goal{program_, property};
        const bool neurons = splits_neurons(property, options_.splitting);
        if (team_.size() > 1) {
            const Proof digests = blank_proof(program_, property);
            team_.agree("the network, the property or the options",
                        fmt::format("{} {} {} {} {} {}", digests.graph, digests.weights, digests.property, neurons,
                                    options_.proof, options_.semantics == Semantics::real));
        }
        Frontier frontier{goal, options_.memory, team_.rank(), team_.size()};
        Partners partners{team_, frontier};
        const bool whole =
            search(goal, neurons, frontier, [&] { return supervise(frontier, partners, start, timeout); });

        Verdict<> verdict{frontier.finding()};
        if (const std::optional<Witness>& witness = frontier.witness()) {
            verdict.counterexample = array_of(program_.nodes[program_.inputs[0]].type.dims, witness->input);
            verdict.outputs = array_of(program_.nodes[program_.outputs[0]].type.dims, witness->output);
        }
        const bool keeps_proof = verdict.status == Status::holds && options_.proof;
        if (keeps_proof) partners.collect_records();
        if (keeps_proof && team_.leads()) {
            verdict.proof = blank_proof(program_, property);
            verdict.proof->semantics = options_.semantics;
            verdict.proof->splits_neurons = neurons;
            verdict.proof->tree = frontier.tree();
        }
        if (whole && team_.leads() && verdict.status == Status::unknown && frontier.is_in_doubt() &&
            options_.semantics == Semantics::binary32)
            verdict.reason = over_the_reals(property, start, timeout) + verdict.reason;
        verdict.seconds = seconds_since(start);
        return verdict;
    }

private:
    /// Starts the workers, and returns what `oversee` does.
    bool search(const Goal& goal, bool neurons, Frontier& frontier, const std::function<bool()>& oversee) {
        const std::size_t threads =
            options_.backend.threads == 0 ? backend::cpu::available_cores() : options_.backend.threads;
        if (std::tie(goal.rows, neurons) != std::tie(rows_, neurons_)) workers_.clear();
        rows_ = goal.rows;
        neurons_ = neurons;
        workers_.resize(threads);

        const Brief brief{program_, options_, goal, frontier, neurons, threads};
        std::vector<std::jthread> crew;
        try {
            for (Worker& worker : workers_) {
                crew.emplace_back([&, attacks = options_.attack && &worker == &workers_.back()] {
                    try {
                        StandardArithmetic::run([&] { worker.run(brief, attacks); });
                    } catch (const std::exception& error) {
                        frontier.broke(error);
                    }
                });
            }
            return oversee();
        } catch (...) {
            frontier.end(Status::unknown, {});
            throw;
        }
    }

    /// Waits for the end of the search, and returns whether it came by itself.
    bool supervise(Frontier& frontier, Partners& partners, Clock::time_point start, double timeout) const {
        constexpr double watch_period = 0.05;
        const bool alone = team_.size() == 1;
        bool whole = true;
        for (double watched = 0;;) {
            const bool over = frontier.wait(
                std::chrono::duration<double>{std::min(alone ? watch_period : 0.004, timeout - seconds_since(start))});
            if (alone ? over : partners.meet()) return whole;
            Progress progress = alone ? frontier.standing().finding : partners.progress();
            progress.seconds = seconds_since(start);
            const bool late = progress.seconds >= timeout;
            if (!late && (!options_.watch || progress.seconds < watched + watch_period)) continue;
            watched = progress.seconds;
            if (!late && options_.watch(progress)) continue;
            whole = false;
            frontier.end(late ? Status::timeout : Status::unknown,
                         fmt::format("{} after {:.1f} s and {} domains, with {:.2f}% of the tree proved",
                                     late ? "out of time" : "interrupted", progress.seconds, progress.domains,
                                     100 * progress.proved));
        }
    }

    /// What the exact network does, as the start of a reason.
    std::string over_the_reals(const Property& property, Clock::time_point start, double timeout) const {
        ProveOptions options = options_;
        options.semantics = Semantics::real;
        options.proof = options.share = false;
        const double spent = seconds_since(start);
        const Status status =
            State{program_, options}.decide(property, std::clamp(timeout - spent, 0.0, 5 + 4 * spent)).status;
        if (status == Status::holds) return "the property holds over the reals, but binary32 rounding leaves it open: ";
        return status == Status::violated ? "the exact network breaks the property, but Tenon's Plan was not seen to: "
                                          : "";
    }

    Program program_;
    ProveOptions options_;
    backend::Team& team_;
    std::vector<std::string> rows_;
    bool neurons_ = false;
    std::deque<Worker> workers_;
};

Prover::Prover(const Program& program, ProveOptions options)
    : state_{std::make_unique<State>(program, std::move(options))} {}
Prover::Prover(Prover&&) noexcept = default;
Prover& Prover::operator=(Prover&&) noexcept = default;
Prover::~Prover() = default;

Verdict<> Prover::operator()(const Property& property) { return (*this)(property, state_->timeout()); }

Verdict<> Prover::operator()(const Property& property, double timeout) {
    return StandardArithmetic::run([&] { return state_->decide(property, timeout); });
}

}  // namespace tenon::verify
