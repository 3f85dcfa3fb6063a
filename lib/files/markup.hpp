// Text and charts for HTML and SVG.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tenon::files {

/// `text` as the content of an element or a quoted attribute. Control characters become '?'.
std::string escaped(std::string_view text);

/// A rectangle of data on a rectangle of pixels, with its axes.
class Frame {
public:
    struct Axis {
        std::string title;  ///< Without one it has no ticks.
        double least = 0;
        double most = 1;
        bool logarithmic = false;
        bool whole = false;  ///< Whether only whole numbers get a tick.
    };

    Frame(Axis across, Axis up, double width, double height);

    double x(double value) const;
    double y(double value) const;
    /// An `<svg>` element, which is a file too. `marks` lie over the grid.
    std::string svg(std::string_view title, std::string_view marks) const;

private:
    Axis across_;
    Axis up_;
    double width_;
    double height_;
};

struct Series {
    std::string name;
    std::vector<std::pair<double, double>> points;
};

/// Lines over whole numbers. The scale is logarithmic if that suits the values. Points that are not finite are left
/// out.
std::string line_chart(std::string_view title, const std::string& across, const std::string& up,
                       const std::vector<Series>& lines);

}  // namespace tenon::files
