// Tensors and their eager operations.
#include "tenon/tensor.hpp"

#include <cfenv>

#include "support/checks.hpp"

using namespace tenon;
using test::Contains;
using test::text;

TEST_CASE("literals, indexing and printing") {
    const Tensor<float, 2, 3> m{{1, 2, 3}, {4, 5, 6}};
    CHECK(m(1, 2) == 6);
    CHECK(text(m[0]) == "[1.000000, 2.000000, 3.000000]");
    CHECK(text(Tensor<int, 2, 1>{{1}, {2}}) == "[[1], [2]]");
    CHECK(text(Tensor<double>{0.5}) == "0.500000");
    CHECK_THROWS_WITH_AS((void)m(0, 3), "index 3 is out of range for an axis of length 3", Error);
    CHECK_THROWS_AS((void)m[2], Error);
}

TEST_CASE("large tensors share their elements, and the cast from an array is checked") {
    const auto large = Tensor<float, 100, 100>::generate([](std::size_t i) { return i; });
    CHECK(Tensor<float, 100, 100>::from(large.array()).data() == large.data());
    CHECK(Tensor<float, 100, 100>{}(99, 99) == 0);
    CHECK_THROWS_WITH((Tensor<float, 100>::from(large.array())),
                      "the array is float32[100, 100], but float32[100] is expected");
}

TEST_CASE("seeded initialisation gives the guide's numbers") {
    CHECK(text(init::xavier_uniform<Tensor<double, 4, 3>>(2026)[0]) == "[-0.666660, -0.407379, 0.171516]");
    const auto kaiming = init::kaiming_uniform<Tensor<double, 50, 6>>(1);
    CHECK(amax(abs(kaiming)).item() == doctest::Approx(1).epsilon(0.01));
}

TEST_CASE("losses") {
    CHECK(mse_loss(Tensor<double, 3>{1, 2, 3}, Tensor<double, 3>{4, -5, 6}).item() == doctest::Approx(67.0 / 3));
    const Tensor<double, 2, 2> logits{{1000, 1000}, {0, std::log(3.0)}};
    CHECK(cross_entropy(logits, Tensor<int, 2>{0, 1}).item() ==
          doctest::Approx((std::log(2.0) + std::log(4.0 / 3)) / 2));
    CHECK_THROWS_WITH((void)cross_entropy(logits, Tensor<int, 2>{0, 2}), Contains("label 2 is out of range for 2"));
}

TEST_CASE("eager operations ignore the host's rounding mode, and leave it as it was") {
    const auto x = init::uniform<Tensor<float, 300>>(1);
    const float nearest = sum(exp(x)).item();
    std::fesetround(FE_UPWARD);
    const float upward = sum(exp(x)).item();
    volatile float tiny = 1e-20F;
    const volatile float probe = 1 + tiny;
    std::fesetround(FE_TONEAREST);
    CHECK(upward == nearest);
    CHECK(probe > 1);
}
