// Interval bounds: tightness, the cases where the obvious rule is wrong, and refusals.
#include <cfenv>

#include "support/checks.hpp"
#include "tenon/tenon.hpp"

using namespace tenon;
using test::Contains;

namespace {

using One = Tensor<float, 1>;

template <class X>
auto bounds_at(const auto& function, const X& lower, const X& upper) {
    return verify::ibp(trace<X>(function), verify::Box{lower, upper});
}

}  // namespace

TEST_CASE("bounds are per element, and tight up to rounding") {
    const Tensor<float, 2, 2> w{{1, -2}, {3, 4}};
    const auto bounds =
        bounds_at([&](auto x) { return relu(matmul(x, w) + 1); }, Tensor<float, 2>{0, -1}, Tensor<float, 2>{1, 2});
    CHECK(bounds.lower == Tensor<float, 2>{0, 0});
    CHECK(amax(abs(bounds.upper - Tensor<float, 2>{8, 9})).item() < 1e-5);
}

TEST_CASE("a product and the addition after it are one sum") {
    using Wide = Tensor<float, 1024>;
    const auto layer = [](auto x) { return matmul(x, Tensor<float, 1024, 1>::ones()) + 0x1p24F; };
    const auto bounds = bounds_at(layer, Wide::full(0x1p-8F), Wide::full(0x1p-8F));
    CHECK(bounds.contains(One{0x1p24F}));  // from the bias, each term is absorbed
    CHECK(bounds.contains(One{0x1p24F + 4}));
}

TEST_CASE("flushed operands are covered") {
    CHECK(bounds_at([](auto x) { return x * 0x1p100F; }, One{0x1p-130F}, One{0x1p-130F}).contains(One{0}));
    const auto tiny_weight = [](auto x) { return matmul(x, Tensor<float, 1, 1>{{0x1p-130F}}); };
    CHECK(bounds_at(tiny_weight, One{0x1p100F}, One{0x1p100F}).contains(One{0}));
}

TEST_CASE("a sum of squares stays inside the domain of sqrt") {
    const auto norm = [](auto x) { return sqrt(sum(square(x)) + square(sum(x)) + 0); };
    CHECK(bounds_at(norm, Tensor<float, 3>::full(-1), Tensor<float, 3>::ones()).lower.item() == 0);
}

TEST_CASE("overflow and bad domains are errors that name the node") {
    const auto hidden = [](auto x) { return min(x * x, 1); };
    CHECK_THROWS_WITH((void)bounds_at(hidden, One{0}, One{1e30F}), Contains("node 1 ('mul') has no finite bound"));
    const Tensor<float, 4> cancelling{2e38F, -2e38F, 2e38F, -2e38F};
    CHECK_THROWS_WITH((void)bounds_at([](auto x) { return sum(x); }, cancelling, cancelling), Contains("'sum'"));
    CHECK_THROWS_WITH((void)bounds_at([](auto x) { return 1 / x; }, One{-1}, One{1}), Contains("'div'"));
    CHECK_THROWS_WITH((void)bounds_at([](auto x) { return log(x); }, One{0}, One{1}), Contains("'log'"));
    CHECK_THROWS_WITH((void)bounds_at([](auto x) { return x; }, One{1}, One{0}),
                      Contains("element 0 of the region is [1, 0]"));
    CHECK_THROWS_AS((void)bounds_at([](auto x) { return x; }, One{0}, One{NAN}), Error);
}

TEST_CASE("a ball is rounded outward and clipped") {
    const auto box = verify::ball(Tensor<float, 3>{0, 0.5F, 1}, {.epsilon = 0.1, .least = 0, .most = 1});
    CHECK(box.lower == Tensor<float, 3>{0, std::nextafter(0.4F, 0.0F), 0.9F});
    CHECK(box.upper == Tensor<float, 3>{0.1F, 0.6F, 1});
    const auto narrow = verify::ball(Tensor<float, 2>{0, 1}, {.epsilon = 1e-300});
    CHECK(narrow.lower == Tensor<float, 2>{-0x1p-149F, std::nextafter(1.0F, 0.0F)});
    CHECK(narrow.upper == Tensor<float, 2>{0x1p-149F, std::nextafter(1.0F, 2.0F)});
    CHECK_THROWS_WITH((void)verify::ball(One{2}, {.epsilon = 0.1, .least = 0, .most = 1}),
                      Contains("outside the range"));
}

TEST_CASE("margins fold into the last layer, under any host rounding mode") {
    const Tensor<float, 1, 2> w{{10, 9}};
    const auto graph = trace<One>([&](auto x) { return matmul(x, w) + Tensor<float, 2>{0, 0.5F}; });
    const auto margin = [&] {
        return verify::ibp(graph, verify::Box{One{1}, One{2}}, Tensor<float, 1, 2>{{1, -1}}).lower[0];
    };
    const float nearest = margin();
    CHECK(nearest == doctest::Approx(0.5).epsilon(1e-4));
    std::fesetround(FE_UPWARD);
    const float upward = margin();
    std::fesetround(FE_TONEAREST);
    CHECK(upward == nearest);

    // Class 0 wins above 0.5. Every third sample is safe, marginal, or wrong.
    const auto xs = Tensor<float, 99, 1>::generate([](std::size_t i) { return std::array{1.0, 0.55, 0.2}[i % 3]; });
    const auto counts = verify::robustness(graph, data::from_tensors(xs, Tensor<int, 99>{}), {.epsilon = 0.1});
    CHECK(std::array{counts.samples, counts.correct, counts.certified} == std::array<std::size_t, 3>{99, 66, 33});
}
