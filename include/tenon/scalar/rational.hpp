// Exact fractions.
#pragma once

#include <compare>
#include <iosfwd>
#include <memory>

#include "tenon/scalar/software.hpp"

namespace tenon {

class Rational;

template <>
struct ElementTraits<Rational> {
    static constexpr DType dtype{DType::Kind::rational};
};

/// A fraction of integers of any size, in lowest terms. Copies share it. Division by zero fails.
class Rational {
public:
    Rational() = default;
    Rational(std::int64_t numerator, std::int64_t denominator);

    /// The exact value of a finite number, so `Rational{0.1}` is not a tenth. It is implicit from an integer.
    template <soft::Known From>
    explicit(!std::integral<From>) Rational(const From& x) {
        soft::convert(dtype_of<From>, &x, dtype_of<Rational>, this);
    }

    /// As `num::cast` converts.
    template <soft::Known To>
        requires std::is_arithmetic_v<To>
    explicit operator To() const {
        To result{};
        soft::convert(dtype_of<Rational>, this, dtype_of<To>, &result);
        return result;
    }

    Rational operator-() const;
    friend Rational operator+(const Rational& a, const Rational& b) { return a.plus(b); }
    friend Rational operator-(const Rational& a, const Rational& b) { return a.plus(-b); }
    friend Rational operator*(const Rational& a, const Rational& b) { return a.times(b); }
    friend Rational operator/(const Rational& a, const Rational& b) { return a.over(b); }
    friend std::strong_ordering operator<=>(const Rational& a, const Rational& b) { return a.compare(b) <=> 0; }
    friend bool operator==(const Rational& a, const Rational& b) { return a.compare(b) == 0; }

    /// Such as "Rational{1, 10}", or "3" for a whole number.
    std::string text() const;
    template <class Traits>
    friend std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out, const Rational& x) {
        return out << x.text();
    }

    /// The library's own view of the number.
    struct Fraction;

private:
    Rational plus(const Rational& other) const;
    Rational times(const Rational& other) const;
    Rational over(const Rational& other) const;
    int compare(const Rational& other) const;

    std::shared_ptr<const Fraction> fraction_;  // null for zero
};

}  // namespace tenon
