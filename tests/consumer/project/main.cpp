// A user's program, in two files that both include Tenon.
#include <tenon/tenon.hpp>

using Pair = tenon::Tensor<float, 2>;

tenon::Graph<tenon::Tensor<float>(Pair)> squared_length();

int main() {
    const auto graph = squared_length();
    const auto bounds = tenon::verify::ibp(graph, tenon::verify::Box{Pair{0, 0}, Pair{3, 4}});
    return compile(graph)(Pair{3, 4}).item() == 25 && bounds.upper.item() >= 25 && bounds.upper.item() < 26 ? 0 : 1;
}
