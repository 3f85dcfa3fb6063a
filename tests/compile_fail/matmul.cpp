// A product whose inner dimensions differ.
// expect: because<inner_dimensions_differ, 3, 2>
#include <tenon/tenon.hpp>

using namespace tenon;

static_assert(!std::invocable<decltype(matmul), Tensor<float, 2, 3>, Tensor<float, 2, 3>>);

void product(const Tensor<float, 2, 3>& a) {
#ifdef WRONG
    matmul(a, a);
#else
    matmul(a, Tensor<float, 3, 2>{});
#endif
}
