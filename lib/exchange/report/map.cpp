// The map of verdicts: the region is quartered along two inputs, again and again, wherever it is not proved.
#include <fmt/core.h>

#include <deque>
#include <numeric>

#include "exchange/report/sections.hpp"
#include "files/markup.hpp"
#include "verify/ends.hpp"

namespace tenon::report {
namespace {

using verify::Status;

constexpr std::size_t deepest = 5;

/// A range of each of the map's inputs. The others keep their whole ranges.
struct Cell {
    std::array<float, 2> lower;
    std::array<float, 2> upper;
    std::size_t depth = 0;
    Status status = Status::timeout;
    std::optional<Array> witness{};
};

class Map {
public:
    explicit Map(const Subject& subject) : subject_{subject} {
        const float* lower = subject.region.lower.data<float>();
        const float* upper = subject.region.upper.data<float>();
        std::vector<std::size_t> widest(subject.property.inputs);
        std::iota(widest.begin(), widest.end(), std::size_t{0});
        std::ranges::sort(widest, {}, [&](std::size_t i) { return std::pair{lower[i] - upper[i], i}; });
        inputs_ = subject.options.inputs.value_or(std::array{widest[0], widest[widest.size() > 1 ? 1 : 0]});
        root_ = {{lower[inputs_[0]], lower[inputs_[1]]}, {upper[inputs_[0]], upper[inputs_[1]]}};
    }

    /// Coarse cells come first, so that the map is even when time runs out.
    void explore(verify::Prover& prover, const verify::Verdict<>& whole) {
        const Allowance time{subject_.options.timeout};
        std::deque<Cell> waiting{{root_.lower, root_.upper, 0, whole.status, whole.counterexample}};
        for (; !waiting.empty(); waiting.pop_front()) {
            Cell& cell = waiting.front();
            const verify::Property part = within(cell);
            if (part.regions.empty()) continue;
            if (cell.depth > 0 && !cell.witness && time.left() > 0) {
                const verify::Verdict<> verdict = prover(part, time.left() / static_cast<double>(4 * waiting.size()));
                cell.status = verdict.status;
                cell.witness = verdict.counterexample;
            }
            if (cell.status == Status::holds || cell.depth == deepest || time.left() <= 0) {
                cells_.push_back(cell);
            } else {
                for (const Cell& half : halves(cell, 0)) {
                    for (const Cell& quarter : halves(half, 1)) waiting.emplace_back(quarter).depth += 1;
                }
            }
        }
    }

    std::string svg(const std::optional<Array>& witness) const {
        const auto axis = [&](std::size_t i) {
            if (!varies(i)) return files::Frame::Axis{"", root_.lower[i], root_.lower[i]};
            return files::Frame::Axis{fmt::format("X_{}", inputs_[i]), root_.lower[i], root_.upper[i]};
        };
        const files::Frame frame{axis(0), axis(1), 560, varies(1) ? 528.0 : 160.0};
        std::string marks;
        for (const Cell& cell : cells_) {
            const char* kind = cell.status == Status::holds ? "proved" : cell.witness ? "refuted" : "open";
            const double margin_x = varies(0) ? 0 : 30;
            const double margin_y = varies(1) ? 0 : 30;
            marks += fmt::format(
                R"(<path class="{0}" d="M{1:.1f} {2:.1f}H{3:.1f}V{4:.1f}H{1:.1f}Z"><title>{0}: X_{5} in [{6}, {7}], )"
                "X_{8} in [{9}, {10}]</title></path>\n",
                kind, frame.x(cell.lower[0]) - margin_x, frame.y(cell.lower[1]) + margin_y,
                frame.x(cell.upper[0]) + margin_x, frame.y(cell.upper[1]) - margin_y, inputs_[0], cell.lower[0],
                cell.upper[0], inputs_[1], cell.lower[1], cell.upper[1]);
        }
        if (witness) {
            marks +=
                fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="5" stroke="#fff" stroke-width="2"/>)",
                            frame.x(witness->data<float>()[inputs_[0]]), frame.y(witness->data<float>()[inputs_[1]]));
        }
        return frame.svg("Proved and refuted boxes", marks);
    }

private:
    bool varies(std::size_t i) const { return root_.lower[i] < root_.upper[i] && (i == 0 || inputs_[0] != inputs_[1]); }

    /// A half keeps the witness that lies in it.
    std::vector<Cell> halves(const Cell& cell, std::size_t i) const {
        if (!varies(i)) return {cell};
        std::vector parts{cell, cell};
        parts[0].upper[i] = parts[1].lower[i] = std::midpoint(cell.lower[i], cell.upper[i]);
        for (Cell& part : parts) {
            const float at = part.witness ? part.witness->data<float>()[inputs_[i]] : 0;
            if (at < part.lower[i] || at > part.upper[i]) part.witness.reset();
        }
        return parts;
    }

    verify::Ends cut(const verify::Ends& box, const Cell& cell) const {
        return verify::build_ends(box.lower.dims(), [&](float* lower, float* upper) {
            std::copy_n(box.lower.data<float>(), box.lower.size(), lower);
            std::copy_n(box.upper.data<float>(), box.upper.size(), upper);
            for (std::size_t i = 0; i < 2; ++i) {
                lower[inputs_[i]] = std::max(lower[inputs_[i]], cell.lower[i]);
                upper[inputs_[i]] = std::min(upper[inputs_[i]], cell.upper[i]);
            }
        });
    }

    verify::Property within(const Cell& cell) const {
        verify::Property part{subject_.property.inputs, subject_.property.outputs, {}};
        for (const verify::Region& region : subject_.property.regions) {
            const verify::Ends box = cut(region.box, cell);
            const auto in_order = [&](std::size_t i) {
                return box.lower.data<float>()[i] <= box.upper.data<float>()[i];
            };
            if (std::ranges::all_of(inputs_, in_order))
                part.regions.push_back({box, region.cases, cut(region.inner, cell)});
        }
        return part;
    }

    const Subject& subject_;
    std::array<std::size_t, 2> inputs_{};
    Cell root_{};
    std::vector<Cell> cells_;
};

}  // namespace

std::string map_section(const Subject& subject, verify::Prover& prover, const verify::Verdict<>& whole) {
    Map map{subject};
    map.explore(prover, whole);
    return R"(<h2>Where it holds</h2>
<p>In each box the other inputs keep their whole ranges.
<span class="proved">proved</span> holds for every input in it,
<span class="refuted">refuted</span> has a counterexample in it, and
<span class="open">open</span> was not decided.)" +
           std::string{whole.counterexample ? " The dot is the counterexample above." : ""} + "</p>\n" +
           map.svg(whole.counterexample);
}

}  // namespace tenon::report
