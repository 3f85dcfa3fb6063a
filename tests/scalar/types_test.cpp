// The software types: against the hardware, against MPFR, and against the IEEE 1788 test vectors.
#include <mpfr.h>

#include <cfenv>
#include <fstream>
#include <map>
#include <optional>
#include <vector>

#include "support/checks.hpp"
#include "support/random.hpp"
#include "tenon/scalar/cast.hpp"
#include "tenon/scalar/interval.hpp"
#include "tenon/scalar/rational.hpp"
#include "tenon/scalar/sigmoids.hpp"

using namespace tenon;
using test::Contains;

namespace {

template <class T>
using Soft = std::conditional_t<std::same_as<T, float>, Binary32, Binary64>;

template <class T>
std::vector<T> edge_values() {
    using Limits = std::numeric_limits<T>;
    std::vector<T> values;
    for (const T x : {T{0}, Limits::denorm_min(), 3 * Limits::denorm_min(), Limits::min() - Limits::denorm_min(),
                      Limits::min(), Limits::epsilon() / 2, T{0.5}, 1 - Limits::epsilon() / 2, T{1},
                      1 + Limits::epsilon(), T{3}, Limits::max(), Limits::infinity(), Limits::quiet_NaN()}) {
        values.insert(values.end(), {x, -x});
    }
    return values;
}

/// The operations on which the software and the processor, which is in the same mode, differ.
template <class T>
std::size_t differences(T first, T second, T third, Rounding mode) {
    using S = Soft<T>;
    const volatile T a = first;
    const volatile T b = second;
    const volatile T c = third;
    const auto differs = [](const S& soft, T hard) -> std::size_t {
        return (std::isnan(hard) ? soft.is_nan() : soft.bits() == std::bit_cast<typename S::Bits>(hard)) ? 0 : 1;
    };
    return differs(S::add(first, second, mode), a + b) + differs(S::sub(first, second, mode), a - b) +
           differs(S::mul(first, second, mode), a * b) + differs(S::div(first, second, mode), a / b) +
           differs(S::sqrt(first, mode), std::sqrt(a)) +
           differs(S::fma(first, second, third, mode), std::fma(a, b, c)) +
           ((S{first} < S{second}) != (a < b) || (S{first} == S{second}) != (a == b) ? 1 : 0);
}

/// An MPFR number in the precision and exponent range of a `Binary`.
template <class B>
struct Reference {
    static constexpr long precision = dtype_of<B>.bits - static_cast<long>(dtype_of<B>.exponent_bits);
    static constexpr long bias = (1L << (dtype_of<B>.exponent_bits - 1)) - 1;

    /// Whether `result` is the correctly rounded `operation(out, a, b, mode)`, for operands that are doubles.
    static bool agrees(const B& result, auto operation, double a, double b, mpfr_rnd_t mode) {
        mpfr_t x;
        mpfr_t y;
        mpfr_t out;
        mpfr_inits2(53, x, y, nullptr);
        mpfr_init2(out, precision);
        mpfr_set_d(x, a, mode);
        mpfr_set_d(y, b, mode);
        int inexact = operation(out, x, y, mode);
        const std::pair range{mpfr_get_emin(), mpfr_get_emax()};
        mpfr_set_emin(3 - bias - precision);
        mpfr_set_emax(bias + 1);
        inexact = mpfr_check_range(out, inexact, mode);
        mpfr_subnormalize(out, inexact, mode);
        mpfr_set_emin(range.first);
        mpfr_set_emax(range.second);

        // Three doubles hold the result, so their sum is exact.
        B expected = mpfr_get_d(out, MPFR_RNDZ);
        for (int part = 0; part < 2 && mpfr_regular_p(out) != 0; ++part) {
            mpfr_sub_d(out, out, mpfr_get_d(out, MPFR_RNDZ), MPFR_RNDZ);
            expected = expected + mpfr_get_d(out, MPFR_RNDZ);
        }
        mpfr_clears(x, y, out, nullptr);
        return expected.is_nan() ? result.is_nan() : result.bits() == expected.bits();
    }
};

using Set = Interval<double>;

/// The intervals in one line of test vectors.
std::vector<Set> intervals_in(const std::string& line) {
    std::vector<Set> found;
    for (std::size_t at = line.find('['); at != std::string::npos; at = line.find('[', at + 1)) {
        const std::string inside = line.substr(at + 1, line.find(']', at) - at - 1);
        const std::size_t comma = inside.find(',');
        found.push_back(
            inside.find("empty") != std::string::npos ? Set::empty()
            : inside.find("entire") != std::string::npos
                ? Set::entire()
                : Set{std::strtod(inside.c_str(), nullptr), std::strtod(inside.c_str() + (comma + 1), nullptr)});
    }
    return found;
}

std::optional<Set> result_of(const std::string& name, const std::vector<Set>& x) {
    const std::map<std::string, Set (*)(const Set&)> unary{{"sqrt", Set::sqrt}, {"sqr", Set::square}, {"abs", Set::abs},
                                                           {"exp", Set::exp},   {"log", Set::log},    {"sin", Set::sin},
                                                           {"cos", Set::cos},   {"tanh", Set::tanh}};
    if (unary.contains(name)) return unary.at(name)(x[0]);
    if (name == "neg") return -x[0];
    if (name == "recip") return 1 / x[0];
    if (name == "add") return x[0] + x[1];
    if (name == "sub") return x[0] - x[1];
    if (name == "mul") return x[0] * x[1];
    if (name == "div") return x[0] / x[1];
    if (name == "min") return Set::min(x[0], x[1]);
    if (name == "max") return Set::max(x[0], x[1]);
    if (name == "convexHull") return Set::hull(x[0], x[1]);
    if (name == "intersection") return Set::intersection(x[0], x[1]);
    if (name == "fma") return Set::fma(x[0], x[1], x[2]);
    return std::nullopt;
}

template <class To, class From>
std::pair<To, Flags> converted(const From& x) {
    std::pair<To, Flags> result;
    soft::convert(dtype_of<From>, &x, dtype_of<To>, &result.first, 1, Rounding::nearest_even, &result.second);
    return result;
}

}  // namespace

TEST_CASE_TEMPLATE("software arithmetic matches the hardware's bit for bit", T, float, double) {
    test::Random random{1};
    const auto draw = [&] {
        const auto bits = static_cast<typename Soft<T>::Bits>(random.bits());
        return random.chance(0.5) ? std::bit_cast<T>(bits) : static_cast<T>(random.awkward());
    };
    const std::vector<T> edges = edge_values<T>();
    for (const auto& [mode, hardware] : {std::pair{Rounding::nearest_even, FE_TONEAREST},
                                         {Rounding::upward, FE_UPWARD},
                                         {Rounding::downward, FE_DOWNWARD},
                                         {Rounding::toward_zero, FE_TOWARDZERO}}) {
        CAPTURE(hardware);
        std::size_t wrong = 0;
        std::fesetround(hardware);
        for (std::size_t i = 0, n = edges.size(); i < n * n * n; ++i)
            wrong += differences(edges[i % n], edges[i / n % n], edges[i / n / n], mode);
        for (int trial = 0; trial < (hardware == FE_TONEAREST ? 1'000'000 : 30'000); ++trial) {
            const T a = draw();
            const T b = trial % 8 == 0 ? std::nextafter(-a, T{0}) : draw();
            wrong += differences(a, b, trial % 4 == 1 ? -a * b : draw(), mode);
        }
        std::fesetround(FE_TONEAREST);
        CHECK(wrong == 0);
    }
}

TEST_CASE_TEMPLATE("other formats round as MPFR does", B, Binary8, Binary<4, 3>, Binary16, BFloat16, Binary<9, 40>,
                   Binary128) {
    test::Random random{2};
    const auto draw = [&] { return static_cast<double>(B{random.awkward()}); };
    for (int trial = 0; trial < 3000; ++trial) {
        const auto [mode, theirs] = std::array{
            std::pair{Rounding::nearest_even, MPFR_RNDN}, std::pair{Rounding::upward, MPFR_RNDU},
            std::pair{Rounding::downward, MPFR_RNDD}, std::pair{Rounding::toward_zero, MPFR_RNDZ}}[random.below(4)];
        const double a = draw();
        const double b = draw();
        const auto agrees = [&, their = theirs](const B& result, auto operation) {
            return Reference<B>::agrees(result, operation, a, b, their);
        };
        const auto unary = [](auto f) { return [f](auto out, auto x, auto /*y*/, auto r) { return f(out, x, r); }; };
        CAPTURE(trial);
        REQUIRE(agrees(B::add(a, b, mode), mpfr_add));
        REQUIRE(agrees(B::mul(a, b, mode), mpfr_mul));
        REQUIRE(agrees(B::div(a, b, mode), mpfr_div));
        REQUIRE(agrees(B::sqrt(a, mode), unary(mpfr_sqrt)));
        REQUIRE(agrees(B::log(a, mode), unary(mpfr_log)));
        REQUIRE(agrees(B::sin(a, mode), unary(mpfr_sin)));
        REQUIRE(agrees(B::tanh(a, mode), unary(mpfr_tanh)));
        if (std::abs(a) < 500) REQUIRE(agrees(B::exp(a, mode), unary(mpfr_exp)));
    }
}

TEST_CASE("encodings, ties and text") {
    CHECK(Binary32{0.1}.bits() == 1036831949);
    CHECK(Binary16{65504}.bits() == 0x7bff);
    CHECK(Binary16{65520}.bits() == 0x7c00);
    CHECK(Binary16{-0x1p-24}.bits() == 0x8001);
    CHECK(BFloat16{1}.bits() == 0x3f80);
    CHECK(Binary128{-2}.bits() == std::array<std::uint64_t, 2>{0, 0xc000'0000'0000'0000});
    CHECK(Binary8::from_bits(0x7d).is_nan());
    CHECK(Binary16{2049} == 2048);
    CHECK(Binary16{2049, Rounding::nearest_away} == 2050);
    CHECK(Binary16::exp(-1e4, Rounding::upward).bits() == 1);
    CHECK(Binary128::exp(-1e30, Rounding::upward) > 0);
    CHECK(Binary128::exp(1e30) == Binary128::infinity());
    CHECK(Binary32{Rational{1, 10}} == Binary32{0.1F});
    CHECK(num::tanh(Binary32{0.3F}).bits() == std::bit_cast<std::uint32_t>(num::tanh(0.3F)));
    CHECK(test::text(Binary32{0.1}) == "0.100000");
    CHECK(test::text(Binary128{-1234.5678906}) == "-1234.567891");
}

TEST_CASE("rationals are exact") {
    CHECK(Rational{1, 10} + Rational{2, 10} == Rational{3, 10});
    CHECK(Rational{0.1} > Rational{1, 10});
    CHECK(Rational{std::numeric_limits<std::uint64_t>::max()} + 1 == Rational{0x1p64});
    CHECK(static_cast<double>(Rational{1, 3}) == 1.0 / 3);
    CHECK(static_cast<int>(Rational{-7, 2}) == -3);
    CHECK(test::text(Rational{2, -10}) == "Rational{-1, 5}");
    CHECK(test::text(Rational{6, 2}) == "3");
    CHECK_THROWS_WITH((void)(Rational{1} / 0), Contains("divided by zero"));
    CHECK_THROWS_WITH((void)Rational{NAN}, "nan is not a rational number");
}

TEST_CASE("conversions raise their flags") {
    CHECK(converted<float>(0.5).second == Flags{});
    CHECK(converted<float>(0.1).second == Flags{.inexact = true});
    CHECK(converted<float>(1e-40).second == Flags{.inexact = true, .underflow = true});
    CHECK(converted<Binary16>(1e5).second == Flags{.inexact = true, .overflow = true});
    CHECK(converted<std::int8_t>(-128.5) == std::pair{std::int8_t{-128}, Flags{.inexact = true}});
    CHECK(converted<std::int8_t>(300.0) == std::pair{std::int8_t{127}, Flags{.inexact = true, .saturated = true}});
    CHECK(converted<std::uint8_t>(300) == std::pair{std::uint8_t{44}, Flags{.inexact = true, .wrapped = true}});
    CHECK(converted<int>(NAN) == std::pair{0, Flags{.inexact = true, .invalid = true}});
}

TEST_CASE("conversion in software agrees with the processor's between all built-in types") {
    test::Random random{3};
    std::vector<double> numbers = edge_values<double>();
    for (int power = 0; power <= 65; ++power) {
        for (const double off : {-1.0, -0.5, 0.0, 1.0, random.uniform(0, 1) * std::ldexp(1, power)})
            numbers.insert(numbers.end(), {std::ldexp(1, power) + off, -std::ldexp(1, power) - off});
    }
    const auto each_type = [](auto visit) {
        std::apply([&](auto... zero) { (visit(zero), ...); },
                   std::tuple<float, double, bool, std::int8_t, std::uint16_t, int, std::int64_t, std::uint64_t>{});
    };
    std::size_t wrong = 0;
    each_type([&]<class From>(From) {
        each_type([&]<class To>(To) {
            for (const double number : numbers) {
                const auto x = num::cast<From>(number);
                const To soft = converted<To>(x).first;
                if (soft != num::cast<To>(x) && !std::isnan(soft)) ++wrong;
            }
        });
    });
    CHECK(wrong == 0);
}

TEST_CASE("intervals round outward") {
    const Interval<float> tenth{Rational{1, 10}};
    CHECK(tenth.lower() == std::nextafter(0.1F, 0.0F));
    CHECK(tenth.upper() == 0.1F);
    CHECK((tenth * 10).contains(1));
    CHECK_FALSE(tenth.contains(0.2));
    CHECK((Interval<Binary16>{1} / 3).contains(Rational{1, 3}));
    CHECK(Set::erf({-1, 0}).contains(Set{std::erf(-0.999), 0}));
    CHECK(num::sigmoid(Set{-1, 2}).contains(Set{0.269, 0.88}));
    CHECK(test::text(Set{1, 2} - Set{0, 3}) == "[-2.000000, 2.000000]");
    CHECK_THROWS_WITH((void)Set(2, 1), Contains("no real lies between"));
    CHECK_THROWS_WITH((void)Set{INFINITY}, "no interval holds inf");
}

TEST_CASE("intervals are tightest on the IEEE 1788 test vectors" * doctest::skip(!test::has_shared_data("itf1788"))) {
    std::size_t cases = 0;
    std::size_t bounded = 0;
    std::size_t basic = 0;
    for (const std::string file : {"fi_lib.itl", "libieeep1788_elem.itl", "mpfi.itl"}) {
        std::ifstream in{test::shared_data("itf1788/" + file)};
        for (std::string line, name; std::getline(in, line);) {
            const auto has = [&](const char* part) { return line.find(part) != std::string::npos; };
            if (!has("] = [") || has("]_") || has("nai")) continue;
            std::istringstream{line} >> name;
            const std::vector<Set> sets = intervals_in(line);
            const std::optional<Set> result = result_of(name, sets);
            if (!result) continue;
            CAPTURE(line);
            CHECK(result->contains(sets.back()));
            CHECK(sets.back().contains(*result));
            ++cases;
            if (has("inf") || has("entire") || has("empty")) continue;
            ++bounded;
            if (name == "add" || name == "sub" || name == "mul" || name == "div" || name == "sqrt") ++basic;
        }
    }
    MESSAGE(cases, " cases, ", bounded, " bounded, of which ", basic, " on + - * / sqrt");
    CHECK(bounded > 800);
}
