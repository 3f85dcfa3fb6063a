// The queue of a search, and how the search ends.
#include "verify/search/frontier.hpp"

#include <fmt/core.h>

#include "verify/proof/bounder.hpp"

namespace tenon::verify {
namespace {

constexpr std::size_t most_leads = 64;

bool is_later(const Task& a, const Task& b) { return a.priority > b.priority; }

}  // namespace

std::size_t Task::bytes() const {
    std::size_t sum =
        sizeof(Task) + (domain.splits.size() + domain.trims.size()) * sizeof(Split) + 4 * domain.open.size();
    for (const Argument& hint : hints) sum += sizeof hint + 4 * hint.multipliers.size() + hint.shifts.size();
    return sum + (stale ? 4 * domain.frame->ends.size() : 0);
}

Frontier::Frontier(const Goal& goal, std::size_t memory, std::size_t rank, std::size_t ranks)
    : regions_{goal.cases.size()},
      memory_{memory},
      alone_{ranks == 1},
      next_id_{(std::uint64_t{rank} << 44) + regions_} {
    for (std::uint32_t region = 0; rank == 0 && region < regions_; ++region)
        add({Bounder::whole(goal, region), region, 0, 1 / static_cast<double>(regions_), -HUGE_VAL});
}

Task Frontier::take() {
    std::ranges::pop_heap(waiting_, is_later);
    Task task = std::move(waiting_.back());
    waiting_.pop_back();
    waiting_bytes_ -= task.bytes();
    return task;
}

void Frontier::add(Task task) {
    waiting_bytes_ += task.bytes();
    if (waiting_bytes_ > memory_) task.priority = -1e300 * (1 + task.depth);
    waiting_.push_back(std::move(task));
    std::ranges::push_heap(waiting_, is_later);
}

void Frontier::close(Status status, std::string reason) {
    if (stop_.exchange(true)) return;
    finding_.status = status;
    finding_.reason = std::move(reason);
    changed_.notify_all();
    over_.notify_all();
}

std::vector<Task> Frontier::trade(Yield& yield, std::size_t most) {
    std::unique_lock lock{mutex_};
    taken_ -= yield.tasks;
    finding_.domains += yield.tasks;
    finding_.proved += yield.proved;
    for (Task& child : yield.children) add(std::move(child));
    for (Record& record : yield.records) {
        record_bytes_ += record.steps.size();
        records_.push_back(std::move(record));
    }
    for (Lead& lead : yield.leads) {
        if (leads_.size() == most_leads) leads_.erase(std::ranges::max_element(leads_, {}, &Lead::margin));
        leads_.push_back(std::move(lead));
    }
    yield = {};

    if (record_bytes_ > Proof::size_limit)
        close(Status::unknown, fmt::format("the proof passed its limit of {} bytes; ask for none", Proof::size_limit));
    if (alone_ && waiting_.empty() && taken_ == 0) lost_ ? close(Status::unknown, doubt_) : close(Status::holds, {});
    if (is_in_doubt() && finding_.domains > patience_) close(Status::unknown, doubt_);
    if (most == 0) {
        changed_.notify_one();
        return {};
    }
    changed_.wait(lock, [&] { return stop_ || !waiting_.empty(); });

    // A short queue is left for the other threads too.
    std::vector<Task> tasks;
    most = std::min(most, std::max<std::size_t>(most / 4, (waiting_.size() + taken_) / 2));
    const auto fits = [&](const Task& next) {
        return tasks.empty() ||
               (tasks.size() < most && !tasks[0].stale && !next.stale && next.domain.frame == tasks[0].domain.frame);
    };
    while (!stop_ && !waiting_.empty() && fits(waiting_[0])) tasks.push_back(take());
    taken_ += tasks.size();
    if (!waiting_.empty()) changed_.notify_one();
    return tasks;
}

std::vector<Lead> Frontier::take_leads() {
    const std::lock_guard lock{mutex_};
    std::ranges::sort(leads_, {}, &Lead::margin);
    return std::exchange(leads_, {});
}

void Frontier::found(Witness witness) {
    const std::lock_guard lock{mutex_};
    if (!witness_) witness_ = std::move(witness);
    close(Status::violated, {});
}

void Frontier::doubt(const std::string& reason, bool lost) {
    const std::lock_guard lock{mutex_};
    if (stop_) return;  // a bound that was cut short says nothing
    lost_ = lost_ || lost;
    if (is_in_doubt()) return;
    doubt_ = reason;
    patience_ = 2 * finding_.domains + 10'000;
}

void Frontier::end(Status status, const std::string& reason) {
    const std::lock_guard lock{mutex_};
    status == Status::timeout&& is_in_doubt() ? close(Status::unknown, doubt_) : close(status, reason);
}

void Frontier::broke(const std::exception& error) {
    const std::lock_guard lock{mutex_};
    if (error_) return;
    error_ = std::current_exception();
    close(Status::unknown, {});
    finding_.reason = error.what();
}

bool Frontier::wait(std::chrono::duration<double> longest) {
    std::unique_lock lock{mutex_};
    return over_.wait_for(lock, longest, [&] { return stop_.load(); });
}

Standing Frontier::standing() {
    const std::lock_guard lock{mutex_};
    return {waiting_.size(), taken_, stop_, error_ != nullptr, lost_, doubt_, finding_, witness_};
}

std::vector<Task> Frontier::give(std::size_t count, std::size_t bytes) {
    const std::lock_guard lock{mutex_};
    // Every second one goes, so that both ranks have some of the hardest.
    std::vector<Task> given;
    std::vector<Task> kept;
    for (std::size_t size = 0; given.size() < count && size < bytes && !waiting_.empty();) {
        size += given.emplace_back(take()).bytes();
        if (!waiting_.empty()) kept.push_back(take());
    }
    for (Task& task : kept) add(std::move(task));
    return given;
}

void Frontier::accept(std::vector<Task> tasks) {
    const std::lock_guard lock{mutex_};
    for (Task& task : tasks) add(std::move(task));
    changed_.notify_all();
}

void Frontier::conclude(const Standing& joint) {
    const std::lock_guard lock{mutex_};
    lost_ = joint.lost;
    doubt_ = joint.doubt;
    joint_ = joint;
    if (!joint.over) {
        joint_->finding.status = lost_ ? Status::unknown : Status::holds;
        joint_->finding.reason = lost_ ? doubt_ : "";
    }
    close(Status::unknown, {});
}

Finding Frontier::finding() {
    if (error_) std::rethrow_exception(error_);
    if (joint_) {
        finding_ = joint_->finding;
        witness_ = joint_->witness;
    }
    if (witness_ && finding_.status == Status::holds) fail("internal error: a property was both proved and broken");
    Finding result = finding_;
    if (witness_) result = {finding_, Status::violated};
    if (result.status == Status::holds) result.proved = 1;
    return result;
}

std::string Frontier::tree() {
    std::ranges::sort(records_, {}, &Record::id);
    std::string bytes;
    bytes.reserve(record_bytes_);
    std::vector<std::uint64_t> next;
    for (std::uint64_t region = regions_; region-- > 0;) next.push_back(region);
    while (!next.empty()) {
        const Record& record = *std::ranges::lower_bound(records_, next.back(), {}, &Record::id);
        next.pop_back();
        bytes += record.steps;
        for (std::uint64_t child = record.children; child-- > 0;) next.push_back(record.first_child + child);
    }
    if (bytes.size() > Proof::size_limit)
        fail(fmt::format("the proof is above its limit of {} bytes; ask for none", Proof::size_limit));
    return bytes;
}

}  // namespace tenon::verify
