// A literal with too few elements.
// expect: because<literal_length_differs, 2, 3>
#include <tenon/tenon.hpp>

using namespace tenon;

static_assert(!std::constructible_from<Tensor<float, 3>, float, float>);

Tensor<float, 3> short_literal() {
#ifdef WRONG
    return Tensor<float, 3>{1, 2};
#else
    return Tensor<float, 3>{1, 2, 3};
#endif
}
