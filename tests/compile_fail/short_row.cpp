// A nested literal with a short row.
// expect: because<literal_length_differs, 1, 2>
#include <tenon/tenon.hpp>

using namespace tenon;

static_assert(!std::constructible_from<Tensor<float, 2, 2>, const float (&)[2], const float (&)[1]>);

Tensor<float, 2, 2> short_row() {
#ifdef WRONG
    return Tensor<float, 2, 2>{{1, 2}, {3}};
#else
    return Tensor<float, 2, 2>{{1, 2}, {3, 4}};
#endif
}
