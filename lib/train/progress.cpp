// Drawing the progress bar.
#include "train/progress.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>
#include <utility>

namespace tenon::train {

Progress::Progress(bool wanted, std::size_t first, std::size_t steps)
    : shown_{wanted && isatty(STDERR_FILENO) != 0}, first_{first}, steps_{steps} {}

void Progress::erase() {
    if (std::exchange(visible_, false)) (void)std::fputs("\r\x1b[K", stderr);
}

void Progress::draw(std::size_t done, double loss) {
    const Clock::time_point now = Clock::now();
    if (now - drawn_ < std::chrono::milliseconds{100}) return;
    drawn_ = now;
    visible_ = true;
    constexpr std::size_t width = 24;
    const std::size_t filled = width * done / steps_;
    const double left = std::chrono::duration<double>{now - start_}.count() * static_cast<double>(steps_ - done) /
                        static_cast<double>(done - first_);
    fmt::print(stderr, "\r[{:#<{}}{:<{}}] {}/{}  loss {:.4g}  {:.0f} s left\x1b[K", "", filled, "", width - filled,
               done, steps_, loss, left);
}

}  // namespace tenon::train
