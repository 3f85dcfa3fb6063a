// A loss curve as SVG and as CSV.
#include "tenon/train/curve.hpp"

#include <fmt/core.h>

#include "files/markup.hpp"
#include "tenon/files/bytes.hpp"
#include "tenon/scalar/environment.hpp"

namespace tenon::train {
namespace {

/// A long run keeps the lowest and the highest loss of each stretch, which is all that the pixels can show.
std::string picture(const std::vector<double>& losses) {
    constexpr std::size_t stretches = 1000;
    const std::size_t length = losses.size() / stretches + 1;
    files::Series line;
    for (std::size_t first = 0; first < losses.size(); first += length) {
        const std::span stretch = std::span{losses}.subspan(first, std::min(length, losses.size() - first));
        const auto [low, high] = std::ranges::minmax_element(stretch);
        const auto add = [&](const double* loss) { line.points.emplace_back(loss - losses.data() + 1, *loss); };
        add(&*std::min(low, high));
        if (low != high) add(&*std::max(low, high));
    }
    return files::line_chart("Training loss", "step", "loss", {line});
}

std::string table(const std::vector<double>& losses) {
    std::string text = "step,loss\n";
    for (std::size_t i = 0; i < losses.size(); ++i) text += fmt::format("{},{}\n", i + 1, losses[i]);
    return text;
}

}  // namespace

void save_curve(const Report& run, const Path& path) {
    const StandardArithmetic standard;
    const bool draws = path.text.ends_with(".svg");
    if (!draws && !path.text.ends_with(".csv"))
        fail("cannot write " + path.text + ": the name of a loss curve ends in .svg or .csv");
    files::write_bytes(path, draws ? picture(run.losses) : table(run.losses));
}

}  // namespace tenon::train
