// The parts of a report, as HTML.
#pragma once

#include <chrono>

#include "tenon/exchange/report.hpp"

namespace tenon::report {

/// What every part is about.
struct Subject {
    const Program& program;
    const verify::Property& property;
    verify::Ends region;  ///< The hull of the property's boxes, in the shape of the input.
    const Options& options;
};

/// The seconds that a part has left.
class Allowance {
public:
    explicit Allowance(double seconds) : seconds_{seconds} {}
    double left() const { return seconds_ - std::chrono::duration<double>{Clock::now() - start_}.count(); }

private:
    using Clock = std::chrono::steady_clock;
    double seconds_;
    Clock::time_point start_ = Clock::now();
};

std::string map_section(const Subject& subject, verify::Prover& prover, const verify::Verdict<>& whole);
std::string widths_section(const Subject& subject);
std::string graph_section(const Subject& subject);

}  // namespace tenon::report
