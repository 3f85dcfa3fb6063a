// Finding stages, and running them.
#include "backend/cpu/stages.hpp"

#include <deque>
#include <numeric>
#include <set>
#include <utility>

#include "backend/cpu/arena.hpp"

namespace tenon::backend::cpu {
namespace {

/// What every slice reads whole, such as weights, should stay in the second-level cache, and a slice of one buffer
/// in the first.
constexpr std::size_t shared_budget = std::size_t{600} << 10;
constexpr std::size_t slice_budget = std::size_t{16} << 10;
constexpr std::size_t least_rows = 32;

/// How far ahead a stage looks for more steps. It keeps planning linear in the size of the graph.
constexpr std::size_t lookahead = 64;

/// Its units are the equal parts into which all its steps can be cut.
class Stage : public Step {
public:
    /// `readers` counts the uses of each buffer, as an output or by any step.
    Stage(Steps steps, std::size_t parts, const std::vector<Buffer>& buffers, const std::vector<std::size_t>& readers,
          std::size_t threads)
        : steps_{std::move(steps)} {
        units = parts;
        std::map<BufferId, std::size_t> inner_readers;
        std::vector<std::size_t> written_bytes;
        for (const auto& step : steps_) {
            for (const Use& use : step->reads) {
                const auto inner = inner_readers.find(use.buffer);
                inner == inner_readers.end() ? reads.push_back({use.buffer}) : void(++inner->second);
            }
            for (const Use& use : step->writes) {
                inner_readers[use.buffer] = 0;
                written_bytes.push_back(buffers[use.buffer].bytes);
            }
            cycles += step->cycles;
            scratch_bytes = std::max(scratch_bytes, round_up(step->scratch_bytes, line_bytes));
        }
        grain = slice_of(std::move(written_bytes), threads);

        std::map<BufferId, std::size_t> sizes;
        for (const auto& [buffer, count] : inner_readers) {
            count == readers[buffer] ? void(sizes[buffer] = buffers[buffer].bytes / units * grain)
                                     : writes.push_back({buffer});
        }
        const Arena arena = share_memory(steps_, sizes);
        for (const auto& [buffer, offset] : arena.offsets)
            locals_.push_back({buffer, scratch_bytes + offset, buffers[buffer].bytes / units});
        table_at_ = scratch_bytes + arena.bytes;
        scratch_bytes = table_at_ + buffers.size() * sizeof(std::byte*);
    }

    void run(const Frame& frame, std::size_t first, std::size_t last) const override {
        auto** table = reinterpret_cast<std::byte**>(frame.scratch + table_at_);
        for (const auto* list : {&reads, &writes}) {
            for (const Use& use : *list) table[use.buffer] = frame.buffers[use.buffer];
        }
        for (; first < last; first += grain) {
            // The steps touch only this slice of a buffer, so it is placed such that the slice falls in scratch space.
            for (const Local& local : locals_)
                table[local.buffer] = frame.scratch + local.offset - first * local.unit_bytes;
            for (const auto& step : steps_) {
                const std::size_t scale = step->units / units;
                step->run({table, frame.scratch}, first * scale, std::min(first + grain, last) * scale);
            }
        }
    }

    bool can_overwrite(BufferId read, BufferId written) const override {
        return std::ranges::all_of(steps_, [&](const auto& step) {
            return !includes(step->reads, read) ||
                   (includes(step->writes, written) && step->can_overwrite(read, written));
        });
    }

private:
    struct Local {
        BufferId buffer;
        std::size_t offset;
        std::size_t unit_bytes;
    };

    static bool includes(const std::vector<Use>& uses, BufferId buffer) {
        return std::ranges::find(uses, buffer, &Use::buffer) != uses.end();
    }

    /// The units that a thread takes through the steps at a time.
    std::size_t slice_of(std::vector<std::size_t> written_bytes, std::size_t threads) const {
        std::ranges::sort(written_bytes);
        std::size_t slice = divide_up(units, round_up(divide_up(written_bytes.back(), slice_budget), threads));
        // Few rows at a time cost more in calls, and in reading weights, than the first-level cache saves.
        const std::size_t usual = written_bytes[written_bytes.size() * 3 / 4];
        slice = std::max(slice, std::min({least_rows, units / (4 * threads), 8 * slice_budget * units / usual}));
        if (units >= 16 * strip_vectors * threads && slice >= least_rows) slice = round_up(slice, strip_vectors);
        // Where the units are elements, a slice should not cut the rows of a step.
        std::size_t row = 1;
        for (const auto& step : steps_) {
            if (step->units == units && step->grain * threads <= units) row = std::max(row, step->grain);
        }
        return row <= slice ? slice / row * row : slice;
    }

    Steps steps_;
    std::vector<Local> locals_;
    std::size_t table_at_ = 0;
};

/// A stage that is being collected.
class Group {
public:
    Group(const std::vector<Buffer>& buffers, std::size_t threads) : buffers_{&buffers}, threads_{threads} {}

    std::size_t parts() const { return parts_; }
    bool feeds(const Step& step) const {
        return std::ranges::any_of(step.reads, [&](const Use& use) { return written_.contains(use.buffer); });
    }

    /// Takes the step in, if enough parts remain to keep all threads busy.
    bool admit(const Step& step) {
        std::size_t parts = std::gcd(parts_, step.units);
        std::size_t shared_bytes = shared_bytes_;
        for (const Use& use : step.writes) parts = std::gcd(parts, use.parts);
        for (const Use& use : step.reads) {
            if (written_.contains(use.buffer)) parts = std::gcd(parts, use.parts);
            if (use.parts == 1 && !shared_.contains(use.buffer)) shared_bytes += (*buffers_)[use.buffer].bytes;
        }
        if (parts < 2 || (parts % threads_ != 0 && parts < 4 * threads_) || shared_bytes > shared_budget) return false;
        parts_ = parts;
        shared_bytes_ = shared_bytes;
        for (const Use& use : step.writes) written_.insert(use.buffer);
        for (const Use& use : step.reads) {
            if (use.parts == 1) shared_.insert(use.buffer);
        }
        return true;
    }

private:
    const std::vector<Buffer>* buffers_;
    std::size_t threads_;
    std::size_t parts_ = 0;
    std::size_t shared_bytes_ = 0;
    std::set<BufferId> written_;
    std::set<BufferId> shared_;
};

/// Where a step goes, as seen from a stage.
enum class Place : std::uint8_t { before, inside, after };

/// The places of the first steps of `queue`, up to the last that joins the first in `group`.
std::vector<Place> collect(const std::deque<std::unique_ptr<Step>>& queue, Group& group) {
    std::vector<Place> places{Place::inside};
    std::set<BufferId> late;
    std::size_t end = 1;
    for (std::size_t i = 1; i < std::min(queue.size(), end + lookahead); ++i) {
        const Step& step = *queue[i];
        const bool waits = std::ranges::any_of(step.reads, [&](const Use& use) { return late.contains(use.buffer); });
        const bool fed = group.feeds(step);
        const bool joins = !waits && fed && group.admit(step);
        places.push_back(joins ? Place::inside : Place::after);
        if (joins) end = i + 1;
        if (joins || !(waits || fed)) continue;
        for (const Use& use : step.writes) late.insert(use.buffer);
    }
    places.resize(end);

    std::set<BufferId> needed;
    for (std::size_t i = end; i-- > 0;) {
        const auto is_needed = [&](const Use& use) { return needed.contains(use.buffer); };
        if (places[i] == Place::after && std::ranges::any_of(queue[i]->writes, is_needed)) places[i] = Place::before;
        if (places[i] == Place::after) continue;
        for (const Use& use : queue[i]->reads) needed.insert(use.buffer);
    }
    return places;
}

void join_all(std::deque<std::unique_ptr<Step>> queue, Schedule& schedule, const std::vector<std::size_t>& readers,
              std::size_t threads) {
    while (!queue.empty()) {
        Group group{schedule.buffers, threads};
        const bool begins = queue.front()->cycles >= parallel_cycles / 4 && group.admit(*queue.front());
        const std::vector<Place> places = begins ? collect(queue, group) : std::vector{Place::inside};
        std::deque<std::unique_ptr<Step>> before;
        Steps inside;
        Steps after;
        for (const Place place : places) {
            place == Place::before ? before.push_back(std::move(queue.front()))
                                   : (place == Place::inside ? inside : after).push_back(std::move(queue.front()));
            queue.pop_front();
        }
        std::move(after.rbegin(), after.rend(), std::front_inserter(queue));
        if (!before.empty()) join_all(std::move(before), schedule, readers, threads);
        schedule.steps.push_back(inside.size() == 1 ? std::move(inside[0])
                                                    : std::make_unique<Stage>(std::move(inside), group.parts(),
                                                                              schedule.buffers, readers, threads));
    }
}

}  // namespace

void join_stages(Schedule& schedule, std::size_t threads) {
    std::vector<std::size_t> readers(schedule.buffers.size());
    for (const BufferId output : schedule.outputs) ++readers[output];
    std::deque<std::unique_ptr<Step>> queue;
    for (auto& step : std::exchange(schedule.steps, {})) {
        for (const Use& use : step->reads) ++readers[use.buffer];
        queue.push_back(std::move(step));
    }
    join_all(std::move(queue), schedule, readers, threads);
}

}  // namespace tenon::backend::cpu
