// A part of a region, and the cases that are still to be ruled out in it.
//
// An execution gives each element of each node a value. A domain is the set of executions that meet its splits.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace tenon::verify {

/// An element is at most `pivot`, or at least that. Places are those of `linear::Propagation`; 0 is the input.
struct Split {
    std::uint32_t place;
    std::uint32_t element;
    float pivot;
    bool below = true;
    float pace = 0;  ///< For the ascent on its multiplier.
};

/// The lower and then the upper ends of each place in turn. They hold for each execution of a domain that may violate.
struct Frame {
    std::vector<float> ends;
    std::string failure;  ///< If not empty, why the planes that these ends give must not be used.

    friend bool operator==(const Frame&, const Frame&) = default;
};

struct Domain {
    std::uint32_t region = 0;
    std::shared_ptr<const Frame> frame;
    std::vector<Split> trims{};   ///< Of the input, since the frame was made.
    std::vector<Split> splits{};  ///< Of neurons.
    std::vector<std::uint32_t> open{};

    /// The half that `split` describes.
    Domain half(const Split& split) const {
        Domain part = *this;
        (split.place == 0 ? part.trims : part.splits).push_back(split);
        return part;
    }

    /// One domain for each `size` of its open cases.
    std::vector<Domain> forks(std::size_t size) const {
        std::vector<Domain> parts;
        for (std::size_t i = 0; i < open.size(); ++i) {
            if (i % size == 0) parts.push_back({region, frame, trims, splits});
            parts.back().open.push_back(open[i]);
        }
        return parts;
    }
};

/// A linear bound for one case in one domain.
struct Argument {
    const Domain* domain;
    std::uint32_t against;           ///< The case.
    std::vector<float> multipliers;  ///< Of its limits, and then of the domain's splits.
    std::vector<std::int8_t> shifts;

    double bound = 0;  ///< If it is positive, no execution in the domain meets the case.
    std::vector<float> influence{};
    std::vector<float> input{};
};

}  // namespace tenon::verify
