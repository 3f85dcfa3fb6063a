// Scoring inputs and neurons by the gaps between planes.
#include "verify/search/branching.hpp"

#include <cmath>
#include <numeric>

namespace tenon::verify {
namespace {

/// The most inputs whose reach is traced through the network.
constexpr std::size_t most_traced = 64;

float middle(const InputBox& box, std::size_t i) { return std::midpoint(box.lower[i], box.upper[i]); }

/// About what an element's relaxation takes from a bound. A side that can move has already been made to cost little.
double loss(const linear::Layer& layer, std::size_t element, float influence) {
    const bool moves = layer.sides[influence < 0 ? 1 : 0].count == 2 && layer.edge_count == 1;
    return std::abs(influence) * std::max(layer.gap[element], 0.0F) * (moves ? 0.03 : 1);
}

/// Shares each loose element's loss among the inputs. They answer for its operand's width as far as they move it, and
/// the rest of that width comes from the gaps of earlier layers, so it goes to the inputs that answer for those.
void add_blame(const Bounder& bounder, const std::vector<float>& spread, std::span<const Argument* const> arguments,
               std::vector<double>& scores) {
    const std::size_t inputs = scores.size();
    std::vector<double> earlier(inputs);
    std::vector<double> gaps(inputs);
    for (std::size_t k = 0; k < bounder.frees().size(); ++k) {
        const auto [index, element] = bounder.frees()[k];
        if (k > 0 && index != bounder.frees()[k - 1].layer) {
            const double all = std::accumulate(gaps.begin(), gaps.end(), 1e-300);
            for (std::size_t i = 0; i < inputs; ++i) earlier[i] = gaps[i] / all;
        }
        const linear::Layer& layer = bounder.bounds().relaxed().layers[index];
        const float* moves = &spread[k * inputs];
        const double moved = std::accumulate(moves, moves + inputs, 1e-300);
        const double width = std::max<double>(moved, layer.width != nullptr ? layer.width[element] : 0);
        double lost = 0;
        for (const Argument* argument : arguments) lost += loss(layer, element, argument->influence[k]);
        for (std::size_t i = 0; i < inputs; ++i) {
            const double share = (moves[i] + (width - moved) * earlier[i]) / width;
            scores[i] += lost * share;
            gaps[i] += std::max(layer.gap[element], 0.0F) * share;
        }
    }
}

}  // namespace

std::optional<Split> input_split(Bounder& bounder, const InputBox& box, const Ends& whole,
                                 std::span<const Argument* const> arguments) {
    const auto width = [&](std::size_t i) { return double{box.upper[i]} - box.lower[i]; };
    const auto share = [&](std::size_t i) {
        return width(i) / (double{whole.upper.data<float>()[i]} - whole.lower.data<float>()[i]);
    };
    const auto reach = [&](std::size_t i) {
        double sum = 0;
        for (const Argument* argument : arguments) sum += std::abs(argument->input[i]) * width(i);
        return sum;
    };
    std::vector<std::uint32_t> inputs;
    for (std::uint32_t i = 0; i < box.lower.size(); ++i) {
        if (box.lower[i] < middle(box, i) && middle(box, i) < box.upper[i]) inputs.push_back(i);
    }
    if (inputs.empty()) return std::nullopt;
    const std::uint32_t widest = std::ranges::max(inputs, {}, share);
    if (inputs.size() > most_traced) {
        std::ranges::nth_element(inputs, inputs.begin() + most_traced, std::greater{}, reach);
        inputs.resize(most_traced);
    }

    std::vector<float> widths;
    std::vector<double> scores;
    for (const std::uint32_t i : inputs) {
        widths.push_back(static_cast<float>(width(i)));
        scores.push_back(0.1 * reach(i));
    }
    if (!arguments.empty()) add_blame(bounder, bounder.spread(inputs, widths.data()), arguments, scores);
    const auto best = std::ranges::max_element(scores);
    std::uint32_t chosen = inputs[static_cast<std::size_t>(best - scores.begin())];
    // Scores miss what has no slopes, so no input is passed over for ever.
    if (!(*best > 0) || share(widest) > 1024 * share(chosen)) chosen = widest;
    return Split{0, chosen, middle(box, chosen)};
}

std::vector<Split> neuron_splits(const Bounder& bounder, const Argument& argument, std::size_t count) {
    const linear::Relaxed& relaxed = bounder.bounds().relaxed();
    std::vector<std::uint32_t> place_of(relaxed.layers.size());
    for (std::uint32_t place = 1; place < bounder.places(); ++place)
        place_of[relaxed.checkpoints[place - 1].layer] = place;

    std::vector<std::pair<double, Split>> scored;
    double recoverable = 0;
    for (std::size_t k = 0; k < bounder.frees().size(); ++k) {
        const auto [index, element] = bounder.frees()[k];
        const linear::Layer& layer = relaxed.layers[index];
        const std::uint32_t place = layer.halves == nullptr ? 0 : place_of[layer.edges[0].parent];
        if (place == 0) continue;
        recoverable += std::abs(argument.influence[k]) * layer.gap[element];
        const float pivot = layer.halves->pivot[element];
        const double score = loss(layer, element, argument.influence[k]);
        if (score > 0 && bounder.bounds().lower(place)[element] < pivot &&
            pivot < bounder.bounds().upper(place)[element])
            scored.emplace_back(score, Split{place, element, pivot, true, std::abs(argument.influence[k])});
    }
    if (4 * recoverable < -argument.bound) return {};
    const std::vector<Split>& made = argument.domain->splits;
    const auto sorted = static_cast<std::ptrdiff_t>(std::min(scored.size(), count + made.size()));
    std::ranges::partial_sort(scored, scored.begin() + sorted, std::greater{},
                              [](const auto& entry) { return entry.first; });

    std::vector<Split> splits;
    for (const auto& [score, split] : scored) {
        if (splits.size() == count || score < scored[0].first / 64) break;
        const auto same = [&](const Split& other) {
            return other.place == split.place && other.element == split.element && other.pivot == split.pivot;
        };
        if (std::ranges::none_of(made, same)) splits.push_back(split);
    }
    return splits;
}

std::size_t best_trial(std::span<const Argument> halves) {
    std::size_t best = 0;
    const auto gain = [&](std::size_t i) { return halves[2 * i].bound + halves[2 * i + 1].bound; };
    for (std::size_t i = 1; 2 * i < halves.size(); ++i) best = gain(i) > gain(best) ? i : best;
    return best;
}

}  // namespace tenon::verify
