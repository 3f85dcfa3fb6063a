// One search on several ranks. They meet every few milliseconds, to pass on domains and to learn whether it is over.
// No domain is in flight at a meeting, so the search is complete when no rank has one then.
#pragma once

#include "backend/team.hpp"
#include "verify/search/frontier.hpp"

namespace tenon::verify {

class Partners {
public:
    Partners(backend::Team& team, Frontier& frontier) : team_{team}, frontier_{frontier} {}

    /// Returns whether the search is over. The frontier then has the joint outcome.
    bool meet();
    /// Of all ranks, as of the last meeting.
    const Progress& progress() const { return progress_; }

    /// Moves the nodes of the tree to rank 0.
    void collect_records();

private:
    void balance(const std::vector<Standing>& all);
    std::string packed(const std::vector<Task>& tasks);
    std::vector<Task> unpacked(const std::string& bytes);

    backend::Team& team_;
    Frontier& frontier_;
    Progress progress_;
    std::size_t sent_ = 0;  // domains, and their bytes
    std::size_t sent_bytes_ = 0;
    std::shared_ptr<const Frame> shared_frame_;  // the latest that tasks will be bounded in, which others may equal
};

}  // namespace tenon::verify
