// The objective that makes a classifier easy to prove robust.
#pragma once

#include "tenon/train/objectives.hpp"
#include "tenon/verify/box.hpp"
#include "tenon/verify/differentiable.hpp"

namespace tenon::loss {

/// On samples (input, `int` label): the cross entropy of the worst logits that intervals allow around the input.
/// In training the radius grows from 0 to `by.epsilon` in `ramp` steps, as their cube: a fresh network's intervals are
/// so wide that a quicker start kills its neurons. In evaluation the radius is whole.
struct Certified {
    verify::Perturbation by{};
    std::size_t ramp = 0;
    double clean = 0;  ///< The share, from 0 to 1, of the cross entropy at the input itself. It costs one more pass.

    template <AnyTensor In, AnyTensor Out, AnyTensor Input, AnyTensor Target>
    static constexpr Inferred check() {
        return CrossEntropy::check<In, Out, Input, Target>();
    }

    template <AnyVar X>
    auto operator()(const auto& model, const X& input, const Var<int>& label) const {
        using T = typename X::value_type;
        if (!(by.epsilon >= 0 && by.least <= by.most && clean >= 0 && clean <= 1))
            fail("a certified loss needs an epsilon that is not negative, a range in order, and `clean` from 0 to 1");
        Var<T> radius{builder_of(input).number(by.epsilon, dtype_of<T>)};
        if (model.mode().training() && ramp > 0) {
            const Var<T> share = min(model.mode().template steps_done<T>() / static_cast<double>(ramp), 1);
            radius = radius * share * square(share);
        }
        const auto worst =
            verify::worst_logits(model, max(input - radius, by.least), min(input + radius, by.most), label);
        const auto loss = cross_entropy(worst, label);
        return clean == 0 ? loss : (1 - clean) * loss + clean * cross_entropy(model(input), label);
    }
};

}  // namespace tenon::loss
