// Reading VNN-LIB.
#include "tenon/exchange/vnnlib.hpp"

#include <cmath>

#include "support/checks.hpp"

using namespace tenon;
using test::Contains;
using Pair = Tensor<float, 2>;

namespace {

vnnlib::Property read(const std::string& text) { return vnnlib::read(test::scratch_file("a.vnnlib", text)); }

/// Two inputs in [0, 1], two outputs, and more assertions.
vnnlib::Property with(const std::string& assertions) {
    return read(
        "; title\r\n(declare-const X_0 Real)(declare-const X_1 Real)\r\n(declare-const Y_0 Real)(declare-const Y_1 "
        "Real)\r\n"
        "(assert (<= 0 X_0 1)) (assert (and (>= X_1 0) (<= X_1 1)))\r\n" +
        assertions);
}

/// A region's cases, such as "1 Y0 <= 2; | ".
std::string cases(const vnnlib::Region& region) {
    std::string text;
    for (const auto& constraints : region.cases) {
        for (const vnnlib::Constraint& constraint : constraints) {
            for (const vnnlib::Term& term : constraint.terms)
                text += term.coefficient.exact + (term.output ? " Y" : " X") + std::to_string(term.index) + " ";
            text += (constraint.strict ? "< " : "<= ") + constraint.limit.exact + "; ";
        }
        text += "| ";
    }
    return text;
}

}  // namespace

TEST_CASE("constants stay exact, and boxes are rounded outward") {
    const vnnlib::Region region =
        with("(assert (>= X_0 1e-1)) (assert (<= (* 2 X_1) +1.4E+0)) (assert (<= Y_0 0.1))").regions.at(0);
    CHECK(region.box.as<Pair>().lower == Pair{std::nextafter(0.1F, 0.0F), 0});  // 0.1F is above 0.1
    CHECK(region.box.as<Pair>().upper == Pair{1, std::nextafter(0.7F, 1.0F)});
    const vnnlib::Number limit = region.cases.at(0).at(0).limit;
    CHECK(limit.exact == "1/10");
    CHECK((limit.below < 0.1 && limit.above == 0.1F));
}

TEST_CASE("nested and, or and not, over linear terms") {
    CHECK(cases(with("").regions.at(0)) == "| ");
    CHECK(cases(with("(assert (>= (+ Y_0 (* Y_1 -0.5) 1) (- (/ X_0 4))))").regions.at(0)) ==
          "-1/4 X0 -1 Y0 1/2 Y1 <= 1; | ");
    CHECK(cases(with("(assert (or (<= Y_0 1) (not (<= Y_0 2)))) (assert (<= Y_1 3))").regions.at(0)) ==
          "1 Y0 <= 1; 1 Y1 <= 3; | -1 Y0 < -2; 1 Y1 <= 3; | ");

    const auto two =
        with("(assert (or (<= X_0 0.25) (>= X_0 0.5) (>= X_0 2))) (assert (or (and (<= Y_0 0)) (= Y_1 0)))").regions;
    REQUIRE(two.size() == 2);
    CHECK(two[0].box.as<Pair>().upper == Pair{0.25F, 1});
    CHECK(two[1].box.as<Pair>().lower == Pair{0.5F, 0});
    CHECK(cases(two[1]) == "1 Y0 <= 0; | 1 Y1 <= 0; -1 Y1 <= 0; | ");
}

TEST_CASE("the declarations of version 2.0") {
    const vnnlib::Property property = read(
        "\xef\xbb\xbf(vnnlib-version <2.0>)\n(declare-network net (declare-input In float32 [1, 2]) (declare-output "
        "Out real []))\n"
        "(assert (<= -1 In[0,0] 1)) (assert (== In[0, 1] 3)) (assert (> Out 0))");
    CHECK(property.regions.at(0).box.as<Pair>().lower == Pair{-1, 3});
    CHECK(cases(property.regions[0]) == "-1 Y0 < 0; | ");
}

TEST_CASE("bad properties are refused with their line") {
    CHECK_THROWS_WITH(with("(assert (<= Y_2 0))"), Contains("line 5: 'Y_2' is not declared"));
    CHECK_THROWS_WITH(with("(assert (<= (* Y_0 Y_1) 0))"), Contains("not linear"));
    CHECK_THROWS_WITH(with("(assert (<= Y_0 0,5))"), Contains("'0,5' is not a decimal number"));
    CHECK_THROWS_WITH(with("(assert (<= Y_0 1e99999))"), Contains("digits"));
    CHECK_THROWS_WITH(with("(assert (<= Y_0 0)"), Contains("line 5: a '(' is never closed"));
    CHECK_THROWS_WITH(with("(declare-const X_2 Real)"), Contains("input 2 has no lower bound"));
    CHECK_THROWS_WITH(with("(declare-const Y_3 Real)"), Contains("not all of Y_0 to Y_3"));
    CHECK_THROWS_WITH(with(std::string(1000, '(')), Contains("nest deeper"));
    CHECK_THROWS_WITH(read(""), Contains("no inputs"));
    std::string many;
    for (int i = 0; i < 40; ++i) many += "(assert (or (<= Y_0 0) (<= Y_1 0)))";
    CHECK_THROWS_WITH(with(many), Contains("more than 100000 cases"));
}

TEST_CASE("properties of VNN-COMP" * doctest::skip(!test::has_shared_data("vnncomp"))) {
    const vnnlib::Property split = vnnlib::read(test::shared_data("vnncomp/acasxu/prop_6.vnnlib"));
    CHECK((split.regions.size() == 2 && split.regions[1].cases.size() == 4));
    const vnnlib::Property digits = vnnlib::read(test::shared_data("vnncomp/mnistfc/prop_0_0.03.vnnlib.gz"));
    CHECK((digits.inputs == 784 && digits.outputs == 10 && digits.regions.at(0).cases.size() == 9));
}
