// Bounding class margins over batches of samples.
#include "tenon/verify/robustness.hpp"

#include <fmt/core.h>

#include "tenon/scalar/environment.hpp"
#include "verify/ends.hpp"

namespace tenon::verify::detail {
namespace {

constexpr std::size_t batch_size = 64;

}  // namespace

RobustnessCounter::RobustnessCounter(const Program& program, const Perturbation& by, const backend::Options& backend)
    : input_{program.nodes[program.inputs[0]].type.dims},
      classes_{program.nodes[program.outputs[0]].type.dims.size()},
      by_{by},
      logits_{ir::batch(program, batch_size), backend},
      margins_{program, {batch_size, classes_, backend}} {}

void RobustnessCounter::add(const float* input, int label) {
    if (label < 0 || static_cast<std::size_t>(label) >= classes_) {
        fail(fmt::format("sample {} has label {}, but there are {} classes", counts_.samples + labels_.size(), label,
                         classes_));
    }
    inputs_.insert(inputs_.end(), input, input + input_.size());
    labels_.push_back(static_cast<std::size_t>(label));
    if (labels_.size() == batch_size) flush();
}

Robustness RobustnessCounter::finish() {
    if (!labels_.empty()) flush();
    return counts_;
}

void RobustnessCounter::flush() {
    const StandardArithmetic standard;
    // A short batch is filled up with copies of its own samples.
    for (std::size_t i = 0; inputs_.size() < batch_size * input_.size(); ++i) inputs_.push_back(inputs_[i]);
    const Ends region = ball_ends(inputs_.data(), Dims{batch_size} + input_, by_);
    const Array differences = Array::build<float>({batch_size, classes_, classes_}, [&](float* out) {
        for (std::size_t row = 0; row < batch_size * classes_; ++row, out += classes_) {
            std::fill_n(out, classes_, 0.0F);
            out[labels_[row / classes_ % labels_.size()]] += 1;
            out[row % classes_] -= 1;
        }
    });

    const Ends margins = margins_(region, differences);
    const Array logits = logits_.run(std::array<const void*, 1>{inputs_.data()})[0];
    for (std::size_t i = 0; i < labels_.size(); ++i) {
        const float* logit = logits.data<float>() + i * classes_;
        const float* margin = margins.lower.data<float>() + i * classes_;
        bool correct = true;
        bool certified = true;
        for (std::size_t other = 0; other < classes_; ++other) {
            if (other == labels_[i]) continue;
            correct = correct && logit[labels_[i]] > logit[other];
            certified = certified && margin[other] > 0;
        }
        ++counts_.samples;
        counts_.correct += correct ? 1 : 0;
        counts_.certified += certified ? 1 : 0;
    }
    inputs_.clear();
    labels_.clear();
}

}  // namespace tenon::verify::detail
