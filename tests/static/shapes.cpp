// What holds at compile time. This file only has to compile.
#include <tenon/tenon.hpp>

using namespace tenon;

namespace {

template <std::size_t... Lengths>
using T = Tensor<double, Lengths...>;

constexpr T<2, 3> m{{1, 2, 3}, {4, 5, 6}};
static_assert(matmul(m, T<3, 2>{{1, 0}, {0, 1}, {1, 1}}) == T<2, 2>{{4, 5}, {10, 11}});
static_assert(sum(2 * m - 1).item() == 36);
static_assert(relu(m - T<>{3})[1] == T<3>{1, 2, 3});
static_assert(reshape<3, 2>(m)(2, 0) == 5);
static_assert(exp(T<>{0}).item() == 1 && log(T<>{1}).item() == 0);
static_assert(!std::constructible_from<Tensor<int, 2>, double, double>);

template <class A, class B>
concept Addable = requires(A a, B b) { a + b; };
static_assert(Addable<T<2>, T<>> && Addable<T<2>, int> && Addable<Var<double, 2>, T<2>>);
static_assert(!Addable<T<2>, T<1>> && !Addable<T<2>, Tensor<float, 2>> && !Addable<Tensor<int, 2>, double>);

// A layer without a shape rule takes its shape from `forward`.
struct Total {
    static auto forward(const auto& x) { return sum(x); }
};
using Net = nn::Sequential<nn::Flatten, nn::Sequential<nn::Linear<6, 4>, nn::ReLU>, Total>;
static_assert(std::same_as<nn::Output<Net, Shape<2, 3>>, Shape<>>);
static_assert(!nn::Accepts<Net, Shape<2, 4>>);
static_assert(std::same_as<nn::StateOf<Net, float>, nn::State<float, Shape<4, 6>, Shape<4>>>);

static_assert(std::same_as<Diagnosis<nn::output_of<Net, Shape<5>>>,
                           in_layer<1, in_layer<0, because<input_width_differs, 6, 5>>>>);

}  // namespace

namespace layers {

template <class L, std::size_t... Lengths>
using Fault = Diagnosis<nn::output_of<L, Shape<Lengths...>>>;

static_assert(std::same_as<Fault<nn::Conv2d<3, 8, 3>, 1, 9, 9>, because<channels_differ, 3, 1>>);
static_assert(std::same_as<Fault<nn::Conv1d<3, 8, 5>, 3, 4>, because<window_too_large, 5, 4>>);
static_assert(std::same_as<Fault<nn::MaxPool2d<2>, 8>, because<rank_too_low, 1, 2>>);
static_assert(std::same_as<Fault<nn::GRU<3, 8>, 3>, because<ranks_differ, 1, 2>>);
static_assert(std::same_as<Fault<nn::PositionalEmbedding<4, 8>, 5, 8>, because<sequence_too_long, 5, 4>>);
static_assert(std::same_as<Fault<nn::Residual<nn::Linear<4, 2>>, 4>, in_layer<1, because<lengths_differ, 2, 4, 0>>>);
static_assert(std::same_as<Fault<nn::Residual<nn::Linear<4, 4>>, 3>, in_layer<0, because<input_width_differs, 4, 3>>>);

}  // namespace layers
