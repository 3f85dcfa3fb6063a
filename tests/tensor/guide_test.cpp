// The worked tensor examples of TorchLean's guide, with the text that it prints.
#include <vector>

#include "support/checks.hpp"
#include "tenon/scalars.hpp"
#include "tenon/tensor.hpp"

using namespace tenon;
using test::text;

namespace {

template <std::size_t... Lengths>
using T = Tensor<double, Lengths...>;

constexpr T<3> u{1, 2, 3};
constexpr T<3> v{4, -5, 6};
constexpr T<2, 3> m{{1, 2, 3}, {4, 5, 6}};
constexpr T<3, 2> r{{1, 0}, {0, 1}, {1, 1}};
constexpr T<2, 2, 3> blocks{{{1, 2, 3}, {4, 5, 6}}, {{7, 8, 9}, {10, 11, 12}}};

}  // namespace

TEST_CASE("literals") {
    CHECK(text(T<>{0.5}) == "0.500000");
    CHECK(text(T<4>{0.1, 0.2, 0.3, 0.4}) == "[0.100000, 0.200000, 0.300000, 0.400000]");
    CHECK(text(Tensor<int, 4>{1, 2, 3, 4}) == "[1, 2, 3, 4]");
    CHECK(text(T<2, 2, 2>{{{1, 2}, {3, 4}}, {{5, 6}, {7, 8}}}) ==
          "[[[1.000000, 2.000000], [3.000000, 4.000000]], [[5.000000, 6.000000], [7.000000, 8.000000]]]");
    CHECK(text(reshape<2, 2>(T<4>::from(std::vector{1.0, 2.0, 3.0, 4.0}))) ==
          "[[1.000000, 2.000000], [3.000000, 4.000000]]");
}

TEST_CASE("the element type selects the arithmetic") {
    CHECK(text(Tensor<Rational, 4>{1, 2, 3, 4} / 10) ==
          "[Rational{1, 10}, Rational{1, 5}, Rational{3, 10}, Rational{2, 5}]");
    const T<4> tenths{0.1, 0.2, 0.3, 0.4};
    CHECK(text(cast<float>(tenths)) == "[0.100000, 0.200000, 0.300000, 0.400000]");
    CHECK(cast<double>(cast<float>(tenths)) != tenths);
    CHECK(Binary32{0.1}.bits() == 1036831949);
    CHECK(text(Tensor<Binary32>{0.1}) == "0.100000");
}

TEST_CASE("arithmetic") {
    CHECK(text(u + v) == "[5.000000, -3.000000, 9.000000]");
    CHECK(text(u - v) == "[-3.000000, 7.000000, -3.000000]");
    CHECK(text(u * v) == "[4.000000, -10.000000, 18.000000]");
    CHECK(text(u / v) == "[0.250000, -0.400000, 0.500000]");
    CHECK(text(square(u)) == "[1.000000, 4.000000, 9.000000]");
    CHECK(foldl(u * v, 0.0, std::plus{}) == 12);
    CHECK(text(mean(u)) == "2.000000");
    CHECK(text(mse_loss(u, v)) == "22.333333");
    CHECK(text(relu(u - 2) * 2) == "[0.000000, 0.000000, 2.000000]");
    CHECK(u[0] == 1);
    CHECK(text(m[1]) == "[4.000000, 5.000000, 6.000000]");
    CHECK(m(1, 2) == 6);
}

TEST_CASE("contractions") {
    CHECK(text(dot(u, v)) == "12.000000");
    CHECK(text(matmul(m, r)) == "[[4.000000, 5.000000], [10.000000, 11.000000]]");
    CHECK(text(matvec(m, T<3>::ones())) == "[6.000000, 15.000000]");
    CHECK(text(vecmat(T<2>::ones(), m)) == "[5.000000, 7.000000, 9.000000]");
    CHECK(text(identity<double, 3>()) ==
          "[[1.000000, 0.000000, 0.000000], [0.000000, 1.000000, 0.000000], [0.000000, 0.000000, 1.000000]]");

    CHECK(text(einsum<"i, i ->">(u, v)) == "12.000000");
    CHECK(text(einsum<"row inner, inner col -> row col">(m, r)) == "[[4.000000, 5.000000], [10.000000, 11.000000]]");
    CHECK(text(einsum<"row inner, inner -> row">(m, T<3>::ones())) == "[6.000000, 15.000000]");
    CHECK(text(einsum<"row col -> col row">(m)) ==
          "[[1.000000, 4.000000], [2.000000, 5.000000], [3.000000, 6.000000]]");
    CHECK(text(einsum<"left, right -> left right">(u, v)) ==
          "[[4.000000, -5.000000, 6.000000], [8.000000, -10.000000, 12.000000], [12.000000, -15.000000, 18.000000]]");
    CHECK(einsum<"i,i->">(u, v) == dot(u, v));
    CHECK(einsum<"ij,jk->ik">(m, r) == matmul(m, r));
    CHECK(einsum<"ij->ji">(m) == transpose(m));
}

TEST_CASE("flattening, slicing, stacking and joining") {
    CHECK(text(flatten_after<Shape<2>>(blocks)) ==
          "[[1.000000, 2.000000, 3.000000, 4.000000, 5.000000, 6.000000],\n"
          " [7.000000, 8.000000, 9.000000, 10.000000, 11.000000, 12.000000]]");
    CHECK(text(take<1, 1>(blocks)) == "[[[1.000000, 2.000000, 3.000000]], [[7.000000, 8.000000, 9.000000]]]");
    CHECK(text(stack_leading<3>([](std::size_t i) { return T<2>{2 * i, 2 * i + 1}; })) ==
          "[[0.000000, 1.000000], [2.000000, 3.000000], [4.000000, 5.000000]]");
    CHECK(text(concat(T<1, 2>{{1, 2}}, T<2, 2>{{3, 4}, {5, 6}})) ==
          "[[1.000000, 2.000000], [3.000000, 4.000000], [5.000000, 6.000000]]");
    CHECK(text(repeat_leading<2>(T<2>{1, 2})) == "[[1.000000, 2.000000], [1.000000, 2.000000]]");
    CHECK(blocks.at({1, 0, 2}) == 9.0);
    CHECK(blocks.at({1, 0, 3}) == std::nullopt);
    CHECK(text(m.with({0, 0}, 99).value()) == "[[99.000000, 2.000000, 3.000000], [4.000000, 5.000000, 6.000000]]");
}

TEST_CASE("initialisation") {
    CHECK(text(T<2, 3>::zeros()) == "[[0.000000, 0.000000, 0.000000], [0.000000, 0.000000, 0.000000]]");
    CHECK(text(init::xavier_uniform<T<4, 3>>(2026)) ==
          "[[-0.666660, -0.407379, 0.171516],\n"
          " [0.589004, -0.860998, -0.009056],\n"
          " [0.637224, 0.240239, 0.222714],\n"
          " [-0.674830, -0.151913, -0.376110]]");
}
