// What a layer records in training.
#include "tenon/nn/mode.hpp"

#include "tenon/ops/primitives/training.hpp"

namespace tenon::nn {

Value& Training::latest(const Value& buffer) {
    for (std::size_t i = 0; i < state.size(); ++i) {
        if (state[i].is(buffer)) return updated[i];
    }
    fail("a layer updated a value that is not one of its buffers");
}

Training& Mode::step() const {
    if (training_ == nullptr) fail("a layer used a training step in evaluation; test `mode.training()` first");
    return *training_;
}

Value Mode::noise(const Value& x) const { return dyn::apply(prim::Noise{{}, step().streams++}, {x, step().key}); }

Value Mode::batch_mean(const Value& x) const {
    step().key.builder().require_own(x);
    return dyn::apply(prim::BatchMean{}, {x});
}

}  // namespace tenon::nn
