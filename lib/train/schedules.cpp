// The schedules' formulas, on Tenon's own cosine.
#include "tenon/train/schedules.hpp"

#include "tenon/scalar/sin_cos.hpp"
#include "train/settings.hpp"

namespace tenon::optim {
namespace {

double real(std::size_t count) { return static_cast<double>(count); }

/// Half a cosine, of which `done` in `length` is behind.
double ease(double from, double to, double done, double length) {
    return done >= length ? to : to + (from - to) * (1 + num::cos(std::numbers::pi * done / length)) / 2;
}

}  // namespace

double StepDecay::operator()(std::size_t done) const {
    require_setting("the schedule's every", real(every), 1);
    require_setting("the schedule's gamma", gamma);
    return power(gamma, done / every);
}

double Cosine::operator()(std::size_t done) const {
    require_setting("the schedule's steps", real(steps), 1);
    require_setting("the schedule's warmup", real(warmup), 0, real(steps));
    require_setting("the schedule's floor", floor);
    return done < warmup ? real(done + 1) / real(warmup) : ease(1, floor, real(done - warmup), real(steps - warmup));
}

double OneCycle::operator()(std::size_t done) const {
    require_setting("the schedule's steps", real(steps), 1);
    require_setting("the schedule's rise", rise, 0, 1);
    require_setting("the schedule's start", start);
    require_setting("the schedule's end", end);
    const double peak = rise * real(steps) - 1;
    return real(done) <= peak ? ease(start, 1, real(done), peak)
                              : ease(1, end, real(done) - peak, real(steps - 1) - peak);
}

}  // namespace tenon::optim
