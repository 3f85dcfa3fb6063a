// The progress bar.
#pragma once

#include <chrono>
#include <cstddef>

namespace tenon::train {

/// Draws on standard error, ten times a second, if that is a terminal. It erases itself at the end.
class Progress {
public:
    /// For a run from `first` steps done to `steps`.
    Progress(bool wanted, std::size_t first, std::size_t steps);
    ~Progress() { erase(); }
    Progress(const Progress&) = delete;
    Progress& operator=(const Progress&) = delete;

    void update(std::size_t done, double loss) {
        if (shown_) draw(done, loss);
    }

    /// Makes room for other output.
    void erase();

private:
    using Clock = std::chrono::steady_clock;

    void draw(std::size_t done, double loss);

    bool shown_;
    bool visible_ = false;
    std::size_t first_;
    std::size_t steps_;
    Clock::time_point start_ = Clock::now();
    Clock::time_point drawn_ = start_;
};

}  // namespace tenon::train
