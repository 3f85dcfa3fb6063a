// Rational arithmetic, on GMP.
#include "scalar/big.hpp"
#include "tenon/shape/error.hpp"

namespace tenon {

const soft::Ratio& Rational::Fraction::of(const Rational& x) {
    static const soft::Ratio zero;
    return x.fraction_ ? x.fraction_->value : zero;
}

Rational Rational::Fraction::from(soft::Ratio ratio) {
    Rational result;
    if (!ratio.is_zero()) result.fraction_ = std::make_shared<const Fraction>(Fraction{std::move(ratio)});
    return result;
}

Rational::Rational(std::int64_t numerator, std::int64_t denominator)
    : Rational{Rational{numerator}.over(denominator)} {}

Rational Rational::operator-() const { return Fraction::from(-Fraction::of(*this)); }

Rational Rational::plus(const Rational& other) const {
    return Fraction::from(Fraction::of(*this) + Fraction::of(other));
}

Rational Rational::times(const Rational& other) const {
    return Fraction::from(Fraction::of(*this) * Fraction::of(other));
}

Rational Rational::over(const Rational& other) const {
    if (!other.fraction_) fail("a rational was divided by zero");
    return Fraction::from(Fraction::of(*this) / Fraction::of(other));
}

int Rational::compare(const Rational& other) const { return Fraction::of(*this).compare(Fraction::of(other)); }

std::string Rational::text() const {
    const soft::Ratio& value = Fraction::of(*this);
    if (denominator(value) == 1) return numerator(value).str();
    return "Rational{" + numerator(value).str() + ", " + denominator(value).str() + "}";
}

}  // namespace tenon
