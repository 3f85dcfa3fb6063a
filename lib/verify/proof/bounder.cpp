// Narrowing frames, bounding under cuts, and clipping boxes.
#include "verify/proof/bounder.hpp"

#include <cmath>
#include <numeric>

#include "verify/proof/precise.hpp"

namespace tenon::verify {
namespace {

void apply(const Split& split, float* lower, float* upper) {
    float& end = (split.below ? upper : lower)[split.element];
    end = split.below ? std::min(end, split.pivot) : std::max(end, split.pivot);
}

float float_above(double x) { return static_cast<float>(bound::constant_above(std::nextafter(x, HUGE_VAL))); }

/// The bound is reached at a corner c of `frame`, so a violation needs the sum of a_i (x_i - c_i) to be at most -bound.
/// No term is negative. Returns false if no point of `box` is left.
bool shrink(InputBox& box, const float* frame, const Argument& argument) {
    if (!std::isfinite(argument.bound)) return true;
    const std::size_t size = box.lower.size();
    double spent = 0;
    for (std::size_t i = 0; i < size; ++i) {
        const double a = argument.input[i];
        spent += a * (a > 0 ? double{box.lower[i]} - frame[i] : double{box.upper[i]} - frame[size + i]);
    }
    const double room = -argument.bound + (std::abs(argument.bound) + spent) * 0x1p-24;
    if (room < spent) return false;
    for (std::size_t i = 0; i < size; ++i) {
        const double a = argument.input[i];
        if (a > 0) box.upper[i] = std::min(box.upper[i], float_above(box.lower[i] + (room - spent) / a));
        if (a < 0) box.lower[i] = std::max(box.lower[i], -float_above(-box.upper[i] - (room - spent) / a));
    }
    return true;
}

}  // namespace

Bounder::Bounder(const Program& program, const Goal& goal, Semantics semantics, bool splits_neurons,
                 const std::string& simd)
    : program_{&program},
      goal_{&goal},
      simd_{simd},
      bounds_{program, false, 1, {.simd = simd}, {&goal.combinations, splits_neurons, semantics == Semantics::real}},
      sweeper_{bounds_.relaxed().shape, {.threads = 1, .simd = simd}},
      starts_{0} {
    for (std::size_t place = 0; place < bounds_.relaxed().checkpoints.size(); ++place)
        starts_.push_back(starts_.back() + 2 * bounds_.size(place));
}

void Bounder::aim(const Goal& goal, const std::atomic<bool>* stop) {
    goal_ = &goal;
    bounds_.settings.stop = stop;
}

Domain Bounder::whole(const Goal& goal, std::uint32_t region) {
    Frame frame{{}, "it has no bounds yet"};
    const Ends& box = goal.property->regions[region].box;
    for (const Array& end : {box.lower, box.upper})
        frame.ends.insert(frame.ends.end(), end.data<float>(), end.data<float>() + end.size());
    Domain domain{region, std::make_shared<const Frame>(std::move(frame))};
    domain.open.resize(goal.cases[region].size());
    std::iota(domain.open.begin(), domain.open.end(), 0);
    return domain;
}

InputBox Bounder::box(const Domain& domain) const {
    const float* ends = domain.frame->ends.data();
    InputBox result{{ends, ends + starts_[1] / 2}, {ends + starts_[1] / 2, ends + starts_[1]}};
    for (const Split& trim : domain.trims) apply(trim, result.lower.data(), result.upper.data());
    return result;
}

bool Bounder::narrow(std::vector<float>& ends, linear::Sweeper& sweeper) {
    for (std::size_t place = 0; place < places(); ++place) {
        const std::size_t size = (starts_[place + 1] - starts_[place]) / 2;
        float* lower = ends.data() + starts_[place];
        float* upper = lower + size;
        if (place > 0) {
            const linear::Checkpoint& checkpoint = bounds_.relaxed().checkpoints[place - 1];
            for (std::size_t i = 0; i < size; ++i) {
                lower[i] = std::max(lower[i], checkpoint.lower[i]);
                upper[i] = std::min(upper[i], checkpoint.upper[i]);
            }
            bounds_.narrow(sweeper, checkpoint, lower, upper);
        }
        if (!std::equal(lower, upper, upper, std::less_equal{})) return false;
        std::copy_n(lower, size, bounds_.lower(place));
        std::copy_n(upper, size, bounds_.upper(place));
        bounds_.run(place);
    }
    return true;
}

void Bounder::tighten(Domain& domain, std::size_t rounds, std::size_t threads) {
    loaded_.reset();
    const auto frame = std::make_shared<Frame>(Frame{domain.frame->ends, {}});
    for (std::size_t place = 1; frame->ends.size() < starts_.back(); ++place) {
        frame->ends.resize(starts_[place] + bounds_.size(place), -HUGE_VALF);
        frame->ends.resize(starts_[place + 1], HUGE_VALF);
    }
    for (const std::vector<Split>* splits : {&domain.trims, &domain.splits}) {
        for (const Split& split : *splits) {
            float* lower = frame->ends.data() + starts_[split.place];
            apply(split, lower, lower + bounds_.size(split.place));
        }
    }
    domain.frame = frame;
    domain.trims.clear();

    bounds_.settings.iterations = rounds;
    std::optional<linear::Sweeper> team;
    if (threads > 1) team.emplace(bounds_.relaxed().shape, backend::Options{.threads = threads, .simd = simd_});
    try {
        if (!narrow(frame->ends, team ? *team : sweeper_)) return domain.open.clear();
    } catch (const Error& overflow) {
        frame->failure = overflow.what();
        return;
    }
    loaded_ = frame;
    list_frees();

    const linear::Checkpoint& output = bounds_.relaxed().checkpoints.back();
    std::erase_if(domain.open, [&](std::uint32_t open) {
        return std::ranges::any_of(goal_->cases[domain.region][open], [&](const Limit& limit) {
            return limit.sign != 0 &&
                   (limit.sign > 0 ? output.lower[limit.output] : -output.upper[limit.output]) >= limit.beyond;
        });
    });
}

void Bounder::load(const std::shared_ptr<const Frame>& frame) {
    if (frame == loaded_) return;
    if (!frame->failure.empty()) fail("a domain has no linear bounds: " + frame->failure);
    loaded_.reset();
    for (std::size_t place = 0; place < places(); ++place) {
        const std::size_t size = bounds_.size(place);
        std::copy_n(frame->ends.data() + starts_[place], size, bounds_.lower(place));
        std::copy_n(frame->ends.data() + starts_[place] + size, size, bounds_.upper(place));
        bounds_.run(place);
    }
    loaded_ = frame;
    list_frees();
}

void Bounder::list_frees() {
    frees_.clear();
    for (std::uint32_t index = 0; const linear::Layer& layer : bounds_.relaxed().layers) {
        for (std::uint32_t element = 0; layer.free != nullptr && element < layer.size; ++element) {
            if (layer.free[element] != 0) frees_.push_back({index, element});
        }
        ++index;
    }
}

linear::Sweep Bounder::whole_sweep(std::size_t rounds) const {
    linear::Sweep sweep = bounds_.settings;
    sweep.layers = bounds_.relaxed().layers;
    sweep.iterations = rounds;
    return sweep;
}

void Bounder::argue(std::span<Argument> arguments, std::size_t rounds, bool explain) {
    if (arguments.empty()) return;
    load(arguments[0].domain->frame);
    const linear::Relaxed& relaxed = bounds_.relaxed();
    const auto last = static_cast<std::uint32_t>(relaxed.layers.size() - 1);
    cuts_.clear();
    for (const Argument& argument : arguments) {
        const float* multiplier = argument.multipliers.data();
        for (const Limit& limit : goal_->cases[argument.domain->region][argument.against])
            cuts_.push_back({last, limit.row, 1, limit.limit, *multiplier++, 0.5F});
        for (const Split& split : argument.domain->splits) {
            cuts_.push_back({static_cast<std::uint32_t>(relaxed.checkpoints[split.place - 1].layer), split.element,
                             split.below ? 1.0F : -1.0F, split.pivot, *multiplier++, split.pace});
        }
    }
    duals_.clear();
    for (std::span<linear::Cut> rest = cuts_; Argument & argument : arguments) {
        argument.shifts.resize(frees_.size());
        argument.influence.resize(explain ? frees_.size() : 0);
        argument.input.resize(explain ? bounds_.size(0) : 0);
        duals_.push_back({rest.first(argument.multipliers.size()), argument.shifts.data(), 0,
                          explain ? argument.influence.data() : nullptr, explain ? argument.input.data() : nullptr});
        rest = rest.subspan(argument.multipliers.size());
    }
    sweeper_.argue(whole_sweep(rounds), {duals_, frees_, bounds_.largest()});
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        arguments[i].bound = std::isfinite(duals_[i].total) ? bounds_.safe(duals_[i].total) : -HUGE_VAL;
        std::ranges::transform(duals_[i].cuts, arguments[i].multipliers.begin(), &linear::Cut::multiplier);
    }
}

void Bounder::clip(Domain& domain, std::span<const Argument> arguments) const {
    const InputBox before = box(domain);
    InputBox hull{before.upper, before.lower};
    std::erase_if(domain.open, [&](std::uint32_t open) {
        InputBox own = before;
        for (int pass = 0; pass < 2; ++pass) {
            for (const Argument& argument : arguments) {
                if (argument.against == open && !shrink(own, domain.frame->ends.data(), argument)) return true;
            }
        }
        for (std::size_t i = 0; i < own.lower.size(); ++i) {
            hull.lower[i] = std::min(hull.lower[i], own.lower[i]);
            hull.upper[i] = std::max(hull.upper[i], own.upper[i]);
        }
        return false;
    });
    for (std::uint32_t i = 0; i < hull.lower.size() && !domain.open.empty(); ++i) {
        if (hull.lower[i] > before.lower[i]) domain.trims.push_back({0, i, hull.lower[i], false});
        if (hull.upper[i] < before.upper[i]) domain.trims.push_back({0, i, hull.upper[i], true});
    }
}

void Bounder::enclose(Domain& domain) const {
    const InputBox own = box(domain);
    if (!std::ranges::equal(own.lower, own.upper, std::less_equal{})) return domain.open.clear();
    const EndsOf ends = precise_ends(*program_, own.lower, own.upper, bounds_.settings.stop);
    std::erase_if(domain.open, [&](std::uint32_t open) {
        return std::ranges::any_of(
            goal_->property->regions[domain.region].cases[open],
            [&](const Constraint& constraint) { return truth_of(constraint, ends) == Truth::never; });
    });
}

std::vector<float> Bounder::spread(std::span<const std::uint32_t> inputs, const float* widths) {
    std::vector<float> results(frees_.size() * inputs.size());
    if (!results.empty()) sweeper_.spread(whole_sweep(1), {frees_, inputs, widths, results.data()});
    return results;
}

}  // namespace tenon::verify
