// A sum over an axis that is not there.
// expect: because<axis_out_of_range, 2, 2>
#include <tenon/tensor.hpp>

using namespace tenon;

void total(const Tensor<float, 2, 3>& a) {
#ifdef WRONG
    sum<2>(a);
#else
    sum<1>(a);
#endif
}
