// Integers and fractions of any size.
#pragma once

#include <boost/multiprecision/gmp.hpp>

#include "tenon/scalar/rational.hpp"

namespace tenon {
namespace soft {

using Big = boost::multiprecision::number<boost::multiprecision::gmp_int, boost::multiprecision::et_off>;
using Ratio = boost::multiprecision::number<boost::multiprecision::gmp_rational, boost::multiprecision::et_off>;

}  // namespace soft

struct Rational::Fraction {
    soft::Ratio value;

    static const soft::Ratio& of(const Rational& x);
    static Rational from(soft::Ratio ratio);
};

}  // namespace tenon
