// Drawing axes and lines.
#include "files/markup.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace tenon::files {
namespace {

constexpr double left = 84;
constexpr double right = 28;
constexpr double top = 32;
constexpr double bottom = 48;

/// From 0 at the least value to 1 at the most.
double share(const Frame::Axis& axis, double value) {
    const auto scale = [&](double x) { return axis.logarithmic ? std::log(x) : x / 2; };
    return axis.most > axis.least ? (scale(value) - scale(axis.least)) / (scale(axis.most) - scale(axis.least)) : 0.5;
}

/// A few round values on the axis.
std::vector<double> ticks(const Frame::Axis& axis) {
    const double least = axis.logarithmic ? std::log10(axis.least) : axis.least;
    const double most = axis.logarithmic ? std::log10(axis.most) : axis.most;
    const double rough = most / 6 - least / 6;
    if (axis.title.empty()) return {};
    if (!(rough > 0)) return {axis.least};
    double step = std::pow(10, std::floor(std::log10(rough)));
    step *= rough > 5 * step ? 10 : rough > 2 * step ? 5 : rough > step ? 2 : 1;
    if (axis.logarithmic || axis.whole) step = std::max(step, 1.0);
    std::vector<double> values;
    for (int i = 0; i < 8; ++i) {
        const double value = (std::ceil(least / step) + i) * step;
        if (value <= most) values.push_back(axis.logarithmic ? std::pow(10, value) : value);
    }
    return values;
}

}  // namespace

std::string escaped(std::string_view text) {
    std::string result;
    for (const char c : text) {
        if (std::string_view{"<>&\"'"}.find(c) != std::string_view::npos) {
            result += fmt::format("&#{};", int{c});
        } else {
            result += static_cast<unsigned char>(c) < ' ' ? '?' : c;
        }
    }
    return result;
}

Frame::Frame(Axis across, Axis up, double width, double height)
    : across_{std::move(across)}, up_{std::move(up)}, width_{width}, height_{height} {}

double Frame::x(double value) const { return left + share(across_, value) * (width_ - left - right); }
double Frame::y(double value) const { return height_ - bottom - share(up_, value) * (height_ - top - bottom); }

std::string Frame::svg(std::string_view title, std::string_view marks) const {
    const auto label = [](double at_x, double at_y, std::string_view anchor, std::string_view text) {
        return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}">{}</text>)", at_x, at_y, anchor,
                           escaped(text));
    };
    std::string grid;
    std::string labels = label((width_ + left - right) / 2, height_ - 10, "middle", across_.title);
    labels +=
        R"svg(<g transform="rotate(-90)">)svg" + label((bottom - top - height_) / 2, 16, "middle", up_.title) + "</g>";
    for (const double value : ticks(across_)) {
        grid += fmt::format("M{:.1f} {}V{}", x(value), top, height_ - bottom);
        labels += label(x(value), height_ - bottom + 17, "middle", fmt::format("{:.7g}", value));
    }
    for (const double value : ticks(up_)) {
        grid += fmt::format("M{} {:.1f}H{}", left, y(value), width_ - right);
        labels += label(left - 7, y(value) + 4, "end", fmt::format("{:.7g}", value));
    }
    return fmt::format(
        R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" role="img" )"
        R"(font-family="sans-serif" font-size="12"><title>{2}</title><rect width="{0}" height="{1}" fill="#fff"/>)"
        "\n<path d=\"{3}\" stroke=\"#e2e2e2\"/>\n{4}\n{5}</svg>\n",
        width_, height_, escaped(title), grid, labels, marks);
}

std::string line_chart(std::string_view title, const std::string& across, const std::string& up,
                       const std::vector<Series>& lines) {
    Frame::Axis horizontal{across, HUGE_VAL, -HUGE_VAL, false, true};
    Frame::Axis vertical{up, HUGE_VAL, -HUGE_VAL};
    const auto include = [](Frame::Axis& axis, double value) {
        axis.least = std::min(axis.least, value);
        axis.most = std::max(axis.most, value);
    };
    for (const Series& line : lines) {
        for (const auto& [x, y] : line.points) {
            include(horizontal, x);
            if (std::isfinite(y)) include(vertical, y);
        }
    }
    for (Frame::Axis* axis : {&horizontal, &vertical}) {
        if (axis->least > axis->most) axis->least = axis->most = 0;
    }
    vertical.logarithmic = vertical.least > 0 && vertical.most >= 100 * vertical.least;

    const Frame frame{horizontal, vertical, 760, 360};
    constexpr std::array colours{"#0072b2", "#d55e00", "#009e73"};
    std::string marks;
    for (std::size_t i = 0; i < lines.size(); ++i) {
        const char* colour = colours[i % colours.size()];
        std::string path;
        std::string dots;
        for (const auto& [x, y] : lines[i].points) {
            if (!std::isfinite(y)) continue;
            path += fmt::format("{:.1f},{:.1f} ", frame.x(x), frame.y(y));
            if (lines[i].points.size() <= 40)
                dots += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="3"/>)", frame.x(x), frame.y(y));
        }
        marks += fmt::format(R"(<g fill="{0}"><polyline points="{1}" fill="none" stroke="{0}" stroke-width="1.5"/>{2})"
                             R"(<text x="{3}" y="18" font-weight="bold">{4}</text></g>)"
                             "\n",
                             colour, path, dots, left + 110.0 * static_cast<double>(i), escaped(lines[i].name));
    }
    return frame.svg(title, marks);
}

}  // namespace tenon::files
