// The other file of that program.
#include <tenon/tenon.hpp>

using Pair = tenon::Tensor<float, 2>;

tenon::Graph<tenon::Tensor<float>(Pair)> squared_length() {
    return tenon::trace<Pair>([](auto x) { return sum(square(x)); });
}
