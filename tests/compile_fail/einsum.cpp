// A pattern whose axis has two lengths.
// expect: {"inner"}, because<lengths_conflict, 3, 2>
#include <tenon/tensor.hpp>

using namespace tenon;

void product(const Tensor<float, 2, 3>& a) {
#ifdef WRONG
    einsum<"row inner, inner col -> row col">(a, a);
#else
    einsum<"row inner, col inner -> row col">(a, a);
#endif
}
