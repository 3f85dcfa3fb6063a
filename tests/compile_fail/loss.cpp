// A prediction [4, 1] against a target [4].
// expect: because<ranks_differ, 2, 1>
// expect: Tensor<float, 4, 1>, Tensor<float, 4>
#include <tenon/tenon.hpp>

using namespace tenon;

static_assert(!std::invocable<decltype(mse_loss), Tensor<float, 4, 1>, Tensor<float, 4>>);

void compare(const Tensor<float, 4, 1>& prediction) {
#ifdef WRONG
    mse_loss(prediction, Tensor<float, 4>{});
#else
    mse_loss(prediction, Tensor<float, 4, 1>{});
#endif
}
