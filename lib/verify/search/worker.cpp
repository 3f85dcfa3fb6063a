// The fate of one domain.
#include "verify/search/worker.hpp"

#include "verify/search/arguments.hpp"
#include "verify/search/branching.hpp"

namespace tenon::verify {
namespace {

/// The most cases that one domain argues against.
constexpr std::size_t most_cases = 32;
/// The neurons whose halves are bounded before one is chosen.
constexpr std::size_t trials = 8;

// Rounds of ascent: for the ends of a frame that neuron splits will share, and for the arguments of a whole region,
// of half a neuron and of half an input.
constexpr std::size_t frame_rounds = 20;
constexpr std::size_t region_rounds = 40;
constexpr std::size_t neuron_rounds = 10;
constexpr std::size_t input_rounds = 5;

}  // namespace

void Worker::record(Job& job, const auto&... parts) const {
    if (brief_->options.proof) (job.steps.put(parts), ...);
}

void Worker::run(const Brief& brief, bool attacks) {
    brief_ = &brief;
    yield_ = {};
    hunter_.aim(brief);
    Frontier& frontier = brief.frontier;
    const Clock::time_point start = Clock::now();
    double attacking = 0;
    while (!frontier.stop()) {
        // The attack's share of the time falls as it keeps failing.
        if (const double spent = seconds_since(start); attacks && attacking <= std::min(spent / 3, 0.2 + spent / 8)) {
            frontier.trade(yield_, 0);
            hunter_.attack();
            attacking += seconds_since(start) - spent;
        }
        std::vector<Job> jobs;
        for (Task& task : frontier.trade(yield_, bounder_ ? bounder_->lanes() : 1)) jobs.push_back({std::move(task)});
        if (jobs.empty()) return;
        if (!bounder_)
            bounder_.emplace(brief.program, brief.goal, brief.options.semantics, brief.splits_neurons,
                             brief.options.backend.simd);
        bounder_->aim(brief.goal, &frontier.stop());
        yield_.tasks = jobs.size();
        process(jobs);
    }
}

void Worker::process(std::span<Job> jobs) {
    bound(jobs);
    for (Job& job : jobs) {
        if (job.domain.open.empty()) finish(job, {});
        if (job.domain.open.size() > most_cases) fork(job, most_cases, true);
        if (job.finished) continue;
        Lead lead = probe(job);
        const std::vector<const Argument*> best = first_of_each_case(job.arguments);
        const double least = best.empty() ? -HUGE_VAL : std::ranges::min(best, {}, &Argument::bound)->bound;
        job.priority = std::max(least, -1e30 / (1 + job.depth));
        if (!hunter_.is_notable(lead, least)) continue;
        job.finished = hunter_.examine(*bounder_, lead, least);
        if (brief_->options.attack) yield_.leads.push_back(std::move(lead));
    }
    if (jobs[0].domain.frame->failure.empty() && !std::ranges::all_of(jobs, &Job::finished))
        bounder_->load(jobs[0].domain.frame);
    if (brief_->splits_neurons) split_neurons(jobs);
    for (Job& job : jobs) {
        if (!job.finished) split_input(job);
    }
}

void Worker::bound(std::span<Job> jobs) {
    Job& first = jobs[0];  // a stale job comes alone
    if (first.stale) tighten(first, 0);
    if (first.stale && hunter_.wants_precision()) enclose(first);
    if (first.domain.open.size() > most_cases) return;
    const std::size_t rounds = first.depth == 0 ? region_rounds : brief_->splits_neurons ? neuron_rounds : input_rounds;
    argue(jobs, rounds);
    if (!brief_->splits_neurons || !first.stale || first.arguments.empty()) return;
    probe(first);
    tighten(first, frame_rounds);
    argue(jobs, rounds);
}

void Worker::tighten(Job& job, std::size_t rounds) {
    if (job.domain.open.empty()) return;
    record(job, Step::tighten, static_cast<std::uint8_t>(rounds));
    const bool alone = job.depth == 0 && brief_->goal.cases.size() == 1 && rounds > 0;
    bounder_->tighten(job.domain, rounds, alone ? brief_->threads : 1);
    for (Argument& hint : job.hints) hint.shifts.clear();
}

void Worker::enclose(Job& job) {
    if (job.domain.open.empty()) return;
    record(job, Step::enclose);
    bounder_->enclose(job.domain);
}

void Worker::argue(std::span<Job> jobs, std::size_t rounds) {
    std::vector<Argument> all;
    for (Job& job : jobs) {
        job.arguments.clear();
        if (job.domain.frame->failure.empty())
            std::ranges::move(arguments_for(brief_->goal, job, job.stale), std::back_inserter(all));
    }
    bounder_->argue(all, rounds, true);
    auto next = all.begin();
    for (Job& job : jobs) {
        while (next != all.end() && next->domain == &job.domain) {
            const auto own = std::exchange(next, std::find_if(next, all.end(), [&](const Argument& other) {
                                               return other.domain != next->domain || other.against != next->against;
                                           }));
            std::iter_swap(own, std::ranges::max_element(own, next, {}, &Argument::bound));
            if (own->bound > 0) {
                record(job, Step::rule_out, *own);
                std::erase(job.domain.open, own->against);
            } else {
                std::move(own, next, std::back_inserter(job.arguments));
            }
        }
    }
}

Lead Worker::probe(const Job& job) {
    return hunter_.probe(job.domain, bounder_->box(job.domain), first_of_each_case(job.arguments), job.stale);
}

void Worker::split_neurons(std::span<Job> jobs) {
    std::vector<std::pair<Job*, std::size_t>> tried;  // with the count of its halves
    std::vector<Task> halves;
    for (Job& job : jobs) {
        if (job.finished || job.arguments.empty() || job.depth + 1 >= depth_limit) continue;
        const std::vector<Split> splits = neuron_splits(*bounder_, job.arguments[0], trials);
        if (splits.empty() && job.stale) continue;
        if (splits.empty() || job.domain.open.size() > 1) {
            fork(job, 1, splits.empty());
            continue;
        }
        tried.emplace_back(&job, 2 * splits.size());
        for (Split split : splits) {
            for (const bool below : {true, false}) {
                split.below = below;
                halves.push_back(
                    {.domain = job.domain.half(split), .stale = false, .hints = {hint_of(job.arguments[0])}});
            }
        }
    }
    std::vector<Argument> arguments;
    for (const Task& half : halves) arguments.push_back(std::move(arguments_for(brief_->goal, half, false)[0]));
    bounder_->argue(arguments, 0, false);

    for (std::size_t first = 0; const auto& [job, count] : tried) {
        const std::size_t best = first + 2 * best_trial(std::span{arguments}.subspan(first, count));
        const Split split = halves[best].domain.splits.back();
        record(*job, Step::split, split.place, split.element, split.pivot);
        finish(*job, {std::move(halves[best]), std::move(halves[best + 1])});
        first += count;
    }
}

void Worker::split_input(Job& job) {
    Domain& domain = job.domain;
    if (const auto before = std::pair{domain.open.size(), domain.trims.size()}; !job.arguments.empty()) {
        bounder_->clip(domain, job.arguments);
        if (std::pair{domain.open.size(), domain.trims.size()} != before) {
            record(job, Step::clip, static_cast<std::uint32_t>(job.arguments.size()));
            for (const Argument& argument : job.arguments) record(job, argument);
        }
    }
    if (domain.open.empty()) return finish(job, {});

    const std::vector<const Argument*> best = first_of_each_case(job.arguments);
    const InputBox box = bounder_->box(domain);
    std::optional<Split> split = input_split(*bounder_, box, brief_->goal.property->regions[domain.region].box, best);
    if (!split || job.depth + 2 >= depth_limit) {
        if (brief_->options.semantics == Semantics::real) enclose(job);
        return domain.open.empty() ? finish(job, {}) : hunter_.doubt(domain, box.lower, true);
    }
    std::vector<Task> halves;
    for (const bool below : {true, false}) {
        split->below = below;
        Task& half = halves.emplace_back(Task{domain.half(*split)});
        for (const Argument* argument : best)
            half.hints.push_back({nullptr, argument->against, argument->multipliers, {}});
    }
    record(job, Step::split, split->place, split->element, split->pivot);
    finish(job, std::move(halves));
}

void Worker::fork(Job& job, std::size_t size, bool stale) {
    std::vector<Task> parts;
    for (Domain& part : job.domain.forks(size)) {
        Task& task = parts.emplace_back(Task{.domain = std::move(part), .stale = stale});
        const auto best = std::ranges::find(job.arguments, task.domain.open[0], &Argument::against);
        if (best != job.arguments.end()) task.hints = {hint_of(*best)};
    }
    record(job, Step::fork, static_cast<std::uint32_t>(size));
    finish(job, std::move(parts));
}

void Worker::finish(Job& job, std::vector<Task> children) {
    job.finished = true;
    if (children.empty()) {
        record(job, Step::leaf);
        yield_.proved += job.share;
    }
    const std::uint64_t first = brief_->frontier.new_ids(children.size());
    if (brief_->options.proof) yield_.records.push_back({job.id, std::move(job.steps.bytes), first, children.size()});
    for (std::uint64_t id = first; Task & child : children) {
        child.id = id++;
        child.depth = job.depth + 1;
        child.share = job.share / static_cast<double>(children.size());
        child.priority = job.priority;
        yield_.children.push_back(std::move(child));
    }
}

}  // namespace tenon::verify
