// A layer that does not take what the one before it gives.
// expect: in_layer<2, because<input_width_differs, 9, 8>
#include <tenon/tenon.hpp>

using namespace tenon;

static_assert(!nn::Accepts<nn::Sequential<nn::Linear<2, 8>, nn::ReLU, nn::Linear<9, 1>>, Shape<2>>);

void layers() {
#ifdef WRONG
    nn::build<float, 2>(nn::Sequential{nn::Linear<2, 8>{}, nn::ReLU{}, nn::Linear<9, 1>{}}, 1);
#else
    nn::build<float, 2>(nn::Sequential{nn::Linear<2, 8>{}, nn::ReLU{}, nn::Linear<8, 1>{}}, 1);
#endif
}
