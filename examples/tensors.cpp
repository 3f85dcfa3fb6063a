// Tensors: shapes in the type, arithmetic, patterns, and views of your own memory.
#include <iostream>
#include <tenon/tenon.hpp>

#include "flags.hpp"

using namespace tenon;

namespace {

// Small tensors are constant expressions, and a shape that does not fit does not compile.
constexpr Tensor<double, 2, 3> prices{{1, 2, 3}, {4, 5, 6}};
constexpr Tensor<double, 3> basket{2, 0, 1};
static_assert(matvec(prices, basket) == Tensor<double, 2>{5, 14});
static_assert(!std::invocable<decltype(matmul), decltype(prices), decltype(prices)>);

void lesson(const example::Flags& flags) {
    std::cout << "prices          " << prices << '\n'
              << "mean by item    " << mean<0>(prices) << '\n'
              << "basket by shop  " << einsum<"shop item, item -> shop">(prices, basket) << '\n'
              << "with a new shop " << concat(prices, repeat_leading<1>(basket + 1)) << '\n';

    // Patterns split and merge axes too.
    const auto image = Tensor<int, 4, 4>::generate([](std::size_t i) { return i; });
    std::cout << "2 by 2 patches  " << rearrange<"(h p=2) (w q=2) -> (h w) (p q)">(image) << '\n'
              << "their maxima    " << reduce<"(h 2) (w 2) -> h w", Reducer::max>(image) << '\n';

    // A view checks the length of run-time memory once. Operations then read it in place.
    std::vector<float> scores{1, 2, 3, 3, 3, 3};
    const auto rows = view_as<2, 3>(scores);
    rows.assign(softmax(rows));
    std::cout << "probabilities   " << rows << '\n';

    // There is no global generator: the seed alone decides.
    std::cout << "noise           " << init::normal<Tensor<float, 4>>(flags.seed) << '\n';
}

}  // namespace

int main(int argc, char** argv) { return example::run(argc, argv, {.about = "Shows the tensor language."}, lesson); }
