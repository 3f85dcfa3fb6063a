// Operands of different lengths.
// expect: because<lengths_differ, 3, 4, 0>
#include <tenon/tenon.hpp>

using namespace tenon;

static_assert(!std::invocable<std::plus<>, Tensor<float, 3>, Tensor<float, 4>>);

void addition(const Tensor<float, 3>& a) {
#ifdef WRONG
    (void)(a + Tensor<float, 4>{});
#else
    (void)(a + Tensor<float, 3>{});
#endif
}
