// How much of a labelled dataset a classifier provably gets right under small changes.
#pragma once

#include "tenon/verify/ibp.hpp"

namespace tenon::verify {

struct Robustness {
    std::size_t samples = 0;
    std::size_t correct = 0;    ///< The label's logit is above every other, under `checked_cpu`.
    std::size_t certified = 0;  ///< It is so at every point of the sample's ball, by interval bounds on the margins.
};

namespace detail {

/// Collects samples, and bounds them a batch at a time.
class RobustnessCounter {
public:
    RobustnessCounter(const Program& program, const Perturbation& by, const backend::Options& backend);

    void add(const float* input, int label);
    Robustness finish();

private:
    void flush();

    Dims input_;
    std::size_t classes_;
    Perturbation by_;
    backend::Executable logits_;
    IntervalPlan margins_;
    std::vector<float> inputs_;
    std::vector<std::size_t> labels_;
    Robustness counts_;
};

}  // namespace detail

/// Counts over `samples`, a range of (input, `Tensor<int>` label) such as a dataset.
template <std::size_t Classes, Float32Tensor In, class Samples>
    requires std::same_as<std::remove_cvref_t<decltype(*std::declval<const Samples&>().begin())>,
                          std::tuple<In, Tensor<int>>>
Robustness robustness(const Graph<Tensor<float, Classes>(In)>& graph, const Samples& samples, const Perturbation& by,
                      const backend::Options& backend = {}) {
    detail::RobustnessCounter counter{graph.program(), by, backend};
    for (const auto& [input, label] : samples) counter.add(input.data(), label.item());
    return counter.finish();
}

}  // namespace tenon::verify
