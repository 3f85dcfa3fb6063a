// The progress bar.
#pragma once

#include <chrono>
#include <cstddef>

namespace tenon::train {

/// Draws on standard error, ten times a second, if that is a terminal. It erases itself at the end.
class Progress {
public:
    Progress(bool wanted, std::size_t steps);
    ~Progress();
    Progress(const Progress&) = delete;
    Progress& operator=(const Progress&) = delete;

    void update(std::size_t done, double loss) {
        if (shown_) draw(done, loss);
    }

private:
    using Clock = std::chrono::steady_clock;

    void draw(std::size_t done, double loss);

    bool shown_;
    std::size_t steps_;
    Clock::time_point start_ = Clock::now();
    Clock::time_point drawn_ = start_;
};

}  // namespace tenon::train
