// One thread of a search: it bounds domains, splits those that stay open, and attacks now and then.
#pragma once

#include "verify/proof/tree.hpp"
#include "verify/search/hunter.hpp"

namespace tenon::verify {

/// It keeps what it has compiled for later searches, whose goals have the same rows.
class Worker {
public:
    /// Works until the search is over.
    void run(const Brief& brief, bool attacks);

private:
    /// A task in hand, with its steps so far and its arguments for the cases that stay open.
    struct Job : Task {
        TreeWriter steps{};
        std::vector<Argument> arguments{};  ///< By case, each case's best first.
        bool finished = false;
    };

    void process(std::span<Job> jobs);
    void bound(std::span<Job> jobs);
    void tighten(Job& job, std::size_t rounds);
    void enclose(Job& job);
    /// Closes the cases that it can.
    void argue(std::span<Job> jobs, std::size_t rounds);
    Lead probe(const Job& job);

    /// It leaves the jobs that no neuron would help.
    void split_neurons(std::span<Job> jobs);
    void split_input(Job& job);
    void fork(Job& job, std::size_t size, bool stale);
    /// Ends a job with these subtrees; with none, as a leaf.
    void finish(Job& job, std::vector<Task> children);
    void record(Job& job, const auto&... parts) const;

    const Brief* brief_ = nullptr;
    std::optional<Bounder> bounder_;
    Hunter hunter_;
    Yield yield_;
};

}  // namespace tenon::verify
