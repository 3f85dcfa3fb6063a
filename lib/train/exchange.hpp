// What the ranks send each other between two phases of a shared step.
#pragma once

#include "backend/team.hpp"
#include "train/partition.hpp"

namespace tenon::train {

class Exchange {
public:
    Exchange(backend::Team& team, const Share& share) : team_{&team}, share_{share} {}

    /// Where a phase is to write its rows, and where the result then lies.
    struct Places {
        void* rows;
        const void* result;
    };
    Places add(const Type& rows, const Type& result, const std::optional<Fold>& fold);

    /// It allocates nothing.
    void run();
    /// The bytes that a rank receives in a run, at most.
    std::size_t bytes() const;

private:
    struct Gather {
        Array whole;
        std::vector<int> starts;
        std::vector<int> sizes;
    };
    struct Relay {
        Array rows;
        Array sums;  ///< The current run; and if there are several runs, then the total of the earlier ones.
        std::size_t width;
        Fold fold;
    };

    template <class T>
    void add_rows(const Relay& relay, std::span<T> sums) const;

    backend::Team* team_;
    Share share_;
    std::vector<Gather> gathers_;
    std::vector<Relay> relays_;
};

}  // namespace tenon::train
