// A pattern whose group does not split evenly.
// expect: {"height"}, because<length_does_not_divide, 7, 2>
#include <tenon/tensor.hpp>

using namespace tenon;

void split(const Tensor<float, 7, 4>& image) {
#ifdef WRONG
    rearrange<"(height patch=2) width -> height patch width">(image);
#else
    rearrange<"height (width patch=2) -> height patch width">(image);
#endif
}
