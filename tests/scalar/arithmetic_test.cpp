// The software fused multiply-add, the elementary functions, and summation orders.
#include "scalar/accuracy.hpp"
#include "support/checks.hpp"
#include "support/random.hpp"
#include "tenon/ops/functions.hpp"

using namespace tenon;

TEST_CASE_TEMPLATE("the software fma matches the hardware's", T, float, double) {
    using Bits = num::Bits<T>;
    test::Random random{2};
    const auto draw = [&] {
        return random.chance(0.5) ? static_cast<T>(random.awkward())
                                  : std::bit_cast<T>(static_cast<Bits>(random.bits()));
    };
    std::size_t wrong = 0;
    for (int trial = 0; trial < 300'000; ++trial) {
        const T a = draw();
        const T b = draw();
        const T c = random.chance(0.3) ? -a * b : draw();
        const T expected = std::fma(a, b, c);
        const T actual = num::soft_fma(a, b, c);
        if (std::isnan(expected) ? !std::isnan(actual) : std::bit_cast<Bits>(actual) != std::bit_cast<Bits>(expected))
            ++wrong;
    }
    CHECK(wrong == 0);
}

TEST_CASE("each elementary function keeps its binary32 accuracy on a stride of all inputs") {
    test::for_each_approximation([](auto function) {
        CAPTURE(std::string{function.name});
        CHECK(test::sweep(function, 4099).broken == 0);
    });
}

TEST_CASE("a step down reaches the next number, and never a subnormal one") {
    constexpr float least = std::numeric_limits<float>::min();
    std::size_t wrong = 0;
    for (std::uint32_t field = 1; field < 255; ++field) {
        for (const std::uint32_t low : {0U, 1U, 2U, 0x400000U, 0x7fffffU, 0x80000000U, 0x80000001U, 0x807fffffU}) {
            const auto x = std::bit_cast<float>(field << 23 | low);
            const float next = x == least ? 0 : std::nextafter(x, -INFINITY);
            if (prim::StepDown::value(x) != next) ++wrong;
        }
    }
    CHECK(wrong == 0);
    CHECK(prim::StepDown::value(0.0F) == 0);
    CHECK(prim::StepDown::value(-0.0F) == -least);
}

TEST_CASE("the elementary functions in binary64") {
    test::for_each_approximation([](auto function) {
        CAPTURE(std::string{function.name});
        test::Random random{3};
        for (int trial = 0; trial < 4000; ++trial) {
            const double x =
                std::ldexp(random.uniform(-1, 1), static_cast<int>(random.below(trial % 4 == 0 ? 1000 : 20)) - 10);
            const double exact = test::reference(function, x);
            CAPTURE(x);
            if (std::isnormal(exact))
                REQUIRE(std::abs(function.value(x) - exact) <=
                        1e-15 * std::abs(exact) + (std::abs(x) > 700 ? 1e-18 : 0));
        }
    });
    constexpr double infinity = std::numeric_limits<double>::infinity();
    CHECK(num::exp(-infinity) == 0);
    CHECK(num::exp(710.0) == infinity);
    CHECK(num::exp(-745.0) == std::exp(-745.0));
    CHECK(num::log(0.0) == -infinity);
    CHECK(num::log(5e-324) == doctest::Approx(std::log(5e-324)));
    CHECK(std::isnan(num::log(-1.0)));
}

TEST_CASE("an order's depth is the most steps that a term passes through") {
    for (const Order order : {Order{}, Order{4, 1}, Order{8, 4}}) {
        for (std::size_t count = 0; count < 40; ++count) {
            const auto step = [](std::size_t depth, std::size_t /*term*/) { return depth + 1; };
            const auto merge = [](std::size_t a, std::size_t b) { return std::max(a, b) + 1; };
            REQUIRE(order.fold(count, std::size_t{0}, step, merge) == order.depth(count));
        }
    }
}
