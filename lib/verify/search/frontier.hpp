// What the threads of one search share: the domains that wait, and what has been found.
#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>

#include "verify/proof/domain.hpp"
#include "verify/search/attack.hpp"
#include "verify/search/judge.hpp"

namespace tenon::verify {

using Clock = std::chrono::steady_clock;

inline double seconds_since(Clock::time_point start) {
    return std::chrono::duration<double>{Clock::now() - start}.count();
}

/// A domain that waits to be bounded.
struct Task {
    Domain domain;
    std::uint64_t id = 0;
    std::uint32_t depth = 0;
    double share = 1;               ///< Of the whole tree.
    double priority = 0;            ///< The least goes first.
    bool stale = true;              ///< Whether it needs a frame of its own.
    std::vector<Argument> hints{};  ///< Where to start the ascent for some of its cases.

    std::size_t bytes() const;
};

/// The steps of one node of the tree, and the ids of its subtrees.
struct Record {
    std::uint64_t id;
    std::string steps;
    std::uint64_t first_child = 0;
    std::uint64_t children = 0;
};

/// What a thread has made of the tasks that it took.
struct Yield {
    std::size_t tasks = 0;
    double proved = 0;
    std::vector<Task> children;
    std::vector<Record> records;
    std::vector<Lead> leads;
};

/// A frontier at one moment.
struct Standing {
    std::size_t waiting = 0;
    std::size_t taken = 0;
    bool over = false;
    bool failed = false;  ///< If so, the finding's reason says how.
    bool lost = false;
    std::string doubt;
    Finding finding;
    std::optional<Witness> witness;
};

class Frontier {
public:
    /// Region i is task i, and starts on rank 0. With several `ranks`, an empty queue does not end the search.
    Frontier(const Goal& goal, std::size_t memory, std::size_t rank, std::size_t ranks);

    /// Hands in a yield, and waits for up to `most` tasks that share a frame. There are none once the search is over.
    /// If `most` is 0 it does not wait.
    std::vector<Task> trade(Yield& yield, std::size_t most);
    /// The first of `count` unused ids.
    std::uint64_t new_ids(std::size_t count) { return next_id_.fetch_add(count); }
    std::vector<Lead> take_leads();

    void found(Witness witness);
    /// No proof is likely, for this reason. The search goes on a while for a witness. With `lost`, none is possible.
    void doubt(const std::string& reason, bool lost);
    /// Ends the search, unless it is over, with no verdict but this.
    void end(Status status, const std::string& reason);
    /// Ends it with the exception that is being handled.
    void broke(const std::exception& error);

    /// Returns whether the search is over.
    bool wait(std::chrono::duration<double> longest);
    Standing standing();
    const std::atomic<bool>& stop() const { return stop_; }

    /// Removes up to `count` tasks for another rank, stopping once they pass `bytes`; and adds another rank's.
    std::vector<Task> give(std::size_t count, std::size_t bytes);
    void accept(std::vector<Task> tasks);
    /// Ends the search with the outcome of all ranks. Unless that is `over`, none has a task left.
    void conclude(const Standing& joint);

    /// These are for when no thread is at work. The first throws what a thread threw.
    Finding finding();
    const std::optional<Witness>& witness() const { return witness_; }
    bool is_in_doubt() const { return !doubt_.empty(); }
    std::vector<Record>& records() { return records_; }
    std::string tree();

private:
    void add(Task task);
    Task take();
    void close(Status status, std::string reason);

    std::size_t regions_;
    std::size_t memory_;
    bool alone_;
    std::atomic<bool> stop_{false};
    std::atomic<std::uint64_t> next_id_;

    std::mutex mutex_;
    std::condition_variable changed_;
    std::condition_variable over_;
    std::vector<Task> waiting_;  // a heap
    std::size_t waiting_bytes_ = 0;
    std::size_t taken_ = 0;
    std::vector<Record> records_;
    std::size_t record_bytes_ = 0;
    std::vector<Lead> leads_;

    Finding finding_;
    std::optional<Witness> witness_;
    std::optional<Standing> joint_;
    std::exception_ptr error_;
    std::string doubt_;
    bool lost_ = false;
    std::size_t patience_ = 0;  // the count of domains at which a search in doubt ends
};

}  // namespace tenon::verify
