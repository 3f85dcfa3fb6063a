// Targets [4] for a model whose four results are [4, 1].
// expect: because<ranks_differ, 1, 0>
// expect: Tensor<float, 2>, Tensor<float>
#include <tenon/tenon.hpp>

using namespace tenon;

using Fitter = Trainer<nn::Model<nn::Linear<2, 1>, float, Shape<2>>, loss::Mse, optim::Sgd>;

template <class Targets>
concept Trainable =
    requires(Fitter trainer, Tensor<float, 4, 2> xs, Targets ys) { trainer.train(data::from_tensors(xs, ys), {}); };
static_assert(Trainable<Tensor<float, 4, 1>> && !Trainable<Tensor<float, 4>>);

void fit(const Fitter& trainer, const Tensor<float, 4, 2>& xs) {
#ifdef WRONG
    trainer.train(data::from_tensors(xs, Tensor<float, 4>{}), {.steps = 1});
#else
    trainer.train(data::from_tensors(xs, Tensor<float, 4, 1>{}), {.steps = 1});
#endif
}
