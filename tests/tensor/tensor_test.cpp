// Tensors and their eager operations.
#include "tenon/tensor.hpp"

#include <cfenv>
#include <forward_list>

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

TEST_CASE("normal elements have the normal distribution") {
    const auto x = init::normal<Tensor<double, 40000>>(1, 3, 2);
    const auto z = (x - 3) / 2;
    CHECK(std::abs(mean(z).item()) < 0.02);
    CHECK(std::abs(mean(square(z)).item() - 1) < 0.03);
    for (const double t : {-2.0, -1.0, 0.5, 1.5})
        CHECK(std::abs(mean(less_mask(z, t)).item() - std::erfc(-t / std::sqrt(2.0)) / 2) < 0.01);
    CHECK(x == init::normal<Tensor<double, 40000>>(1, 3, 2));
    CHECK(x != init::normal<Tensor<double, 40000>>(2, 3, 2));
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

TEST_CASE("long tensors print within 120 columns") {
    const std::string printed = text(Tensor<int, 2, 2, 40>::generate([](std::size_t i) { return 1000 + i; }));
    std::istringstream lines{printed};
    std::vector<std::string> starts;
    for (std::string line; std::getline(lines, line);) {
        CHECK(line.size() <= 120);
        starts.push_back(line.substr(0, 7));
    }
    REQUIRE(starts.size() == 12);
    CHECK(starts[0] == "[[[1000");
    CHECK(starts[1] == "   1019");
    CHECK(starts[3] == "  [1040");
    CHECK(starts[6] == " [[1080");
}

TEST_CASE("a range must have the tensor's size") {
    using Square = Tensor<float, 2, 2>;
    CHECK(Square::from(std::forward_list{1, 2, 3, 4}) == Square{{1, 2}, {3, 4}});
    CHECK_THROWS_WITH(Square::from(std::vector<float>(5)), "there are 5 elements, but the shape [2, 2] has 4");
    CHECK_THROWS_WITH(Square::from(std::forward_list<float>(3)), "there are 3 elements, but the shape [2, 2] has 4");
    CHECK_THROWS_WITH(Square::from(std::forward_list<float>(5)), "there are more elements than the shape [2, 2] has");
}

TEST_CASE("views read and write the user's memory in place") {
    std::vector<float> memory{1, 2, 3, 4, 5, 6};
    const auto view = view_as<2, 3>(memory);
    CHECK(view.data() == memory.data());
    memory[5] = 7;
    CHECK(view(1, 2) == 7);
    CHECK(text(view[1]) == "[4.000000, 5.000000, 7.000000]");
    CHECK(matmul(view, transpose(view)) == Tensor<float, 2, 2>{{14, 35}, {35, 90}});
    CHECK(concat(sum<0>(view), amin<1>(-view)) == Tensor<float, 5>{5, 7, 10, -3, -7});
    view.assign(view * view);
    CHECK(memory == std::vector<float>{1, 4, 9, 16, 25, 49});
    CHECK_THROWS_WITH(view_as<4>(memory), "there are 6 elements, but the shape [4] has 4");
}
