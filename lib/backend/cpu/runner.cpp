// Planning a graph, and sharing its steps among threads.
#include "backend/cpu/runner.hpp"

#include "backend/cpu/arena.hpp"
#include "backend/cpu/planner.hpp"
#include "backend/cpu/prepare.hpp"
#include "backend/cpu/stages.hpp"
#include "backend/cpu/waves.hpp"
#include "files/pages.hpp"

namespace tenon::backend::cpu {
namespace {

/// A core that strides through its scratch space fetches this far beyond it, and must not take another's lines.
constexpr std::size_t scratch_gap = std::size_t{256} << 10;

}  // namespace

Runner::Runner(const Program& program, const Options& options, std::span<const Update> updates,
               std::shared_ptr<Pool> pool)
    : target_{&find_target(options.simd)}, pool_{std::move(pool)} {
    const std::size_t threads = pool_ ? pool_->size() : options.threads == 0 ? available_cores() : options.threads;
    const Program simplified = prepare(program, options.profile, threads);
    schedule_ = Planner{simplified, options.profile, *target_, threads}.plan();
    join_stages(schedule_, threads);
    protect_updates(schedule_, updates);
    form_waves(schedule_, threads, updates);
    if (!pool_ && std::ranges::any_of(schedule_.steps, &Step::shared)) pool_ = std::make_shared<Pool>(threads);
    place_buffers();
}

void Runner::place_buffers() {
    for (const auto& step : schedule_.steps)
        scratch_bytes_ = std::max(scratch_bytes_, round_up(step->scratch_bytes, line_bytes));
    if (threads() > 1) scratch_bytes_ += scratch_gap;
    const Arena arena = plan_arena(schedule_, threads());
    const std::size_t start = threads() * scratch_bytes_;
    bytes_ = start + arena.bytes;
    memory_ = files::allocate_pages(bytes_);
    std::fill_n(memory_.get(), bytes_, std::byte{});
    for (const Buffer& buffer : schedule_.buffers) addresses_.push_back(static_cast<std::byte*>(buffer.constant.get()));
    for (const auto& [buffer, offset] : arena.offsets) addresses_[buffer] = memory_.get() + start + offset;
}

void Runner::run(std::span<const void* const> inputs, std::span<void* const> outputs) {
    for (std::size_t i = 0; i < inputs.size(); ++i)
        addresses_[schedule_.inputs[i]] = static_cast<std::byte*>(const_cast<void*>(inputs[i]));
    for (std::size_t i = 0; i < outputs.size(); ++i)
        addresses_[schedule_.outputs[i]] = static_cast<std::byte*>(outputs[i]);

    const Frame own = frame(0);
    for (const auto& step : schedule_.steps) {
        if (step->shared) {
            pool_->run(step->units,
                       [&](std::size_t task, std::size_t thread) { step->run(frame(thread), task, task + 1); });
        } else {
            step->run(own, 0, step->units);
        }
    }
}

}  // namespace tenon::backend::cpu
