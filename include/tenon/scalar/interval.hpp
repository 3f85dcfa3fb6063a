// Set-based interval arithmetic, as in IEEE 1788. Ends are rounded outward in software, so no mode is changed.
#pragma once

#include "tenon/scalar/binary.hpp"
#include "tenon/shape/error.hpp"

namespace tenon {

/// `float`, `double` or a `Binary`.
template <class T>
concept Floating = Native<T> || (Element<T> && dtype_of<T>.kind == DType::Kind::software_float);

template <Floating T>
class Interval;

template <class T>
struct ElementTraits<Interval<T>> {
    static constexpr DType dtype{DType::Kind::interval, dtype_of<T>.bits, dtype_of<T>.exponent_width()};
};

/// A comparison of two intervals. As a `bool`, `==` is equality of the sets, and an order holds for all their members.
struct Outcome {
    bool holds;
    bool may_be_true;  ///< For some pair of members.
    bool may_be_false;

    constexpr operator bool() const { return holds; }
};

/// A closed set of reals, which may be empty or unbounded. A result holds the operation's value at every choice of
/// members at which it is defined.
template <Floating T>
class Interval {
    static constexpr auto exponent_bits = static_cast<unsigned>(dtype_of<T>.exponent_width());
    using End = Binary<exponent_bits, dtype_of<T>.bits - 1 - exponent_bits>;
    static constexpr Rounding down = Rounding::downward;
    static constexpr Rounding up = Rounding::upward;

public:
    constexpr Interval() = default;

    /// The least interval that holds a finite number or another interval. It is implicit from a built-in type.
    template <soft::Known From>
    explicit(!std::is_arithmetic_v<From>) Interval(const From& x) {
        soft::convert(dtype_of<From>, &x, dtype_of<Interval>, this);
    }

    /// The least interval that holds both ends. Fails unless a real lies between them.
    template <soft::Known Low, soft::Known High>
    Interval(const Low& lower, const High& upper) : low_{lower, down}, high_{upper, up} {
        if (!(low_ <= high_) || low_ == End::infinity() || high_ == -End::infinity())
            fail("no real lies between the ends of the interval " + ends());
    }

    static Interval empty() { return of(End::infinity(), -End::infinity()); }
    static Interval entire() { return of(-End::infinity(), End::infinity()); }

    /// The ends of the empty set are +inf and -inf.
    T lower() const { return static_cast<T>(low_); }
    T upper() const { return static_cast<T>(high_); }
    bool is_empty() const { return high_ < low_; }
    /// Rounded up, and NaN for the empty set.
    T width() const { return static_cast<T>(is_empty() ? End::nan() : End::sub(high_, low_, up)); }
    /// Whether a number, or every member of an interval, is a member.
    template <soft::Known X>
    bool contains(const X& x) const {
        const Interval other{x};
        return low_ <= other.low_ && other.high_ <= high_;
    }

    static Interval hull(const Interval& a, const Interval& b) {
        return of(std::min(a.low_, b.low_), std::max(a.high_, b.high_));
    }
    static Interval intersection(const Interval& a, const Interval& b) {
        const Interval both = of(std::max(a.low_, b.low_), std::min(a.high_, b.high_));
        return both.is_empty() ? empty() : both;
    }

    Interval operator-() const { return of(-high_, -low_); }
    friend Interval operator+(const Interval& a, const Interval& b) {
        if (a.is_empty() || b.is_empty()) return empty();
        return of(End::add(a.low_, b.low_, down), End::add(a.high_, b.high_, up));
    }
    friend Interval operator-(const Interval& a, const Interval& b) { return a + -b; }
    friend Interval operator*(const Interval& a, const Interval& b) { return fma(a, b, {}); }
    friend Interval operator/(const Interval& a, const Interval& b) {
        return hull(over_positive(a, b), over_positive(-a, -b));
    }

    /// A product's extremes lie at the corners, where an end of 0 times an infinite end counts as 0.
    static Interval fma(const Interval& a, const Interval& b, const Interval& c) {
        Interval result = empty();
        if (a.is_empty() || b.is_empty() || c.is_empty()) return result;
        for (const End& x : {a.low_, a.high_}) {
            for (const End& y : {b.low_, b.high_}) {
                const auto corner = [&](const End& z, Rounding rounding) {
                    return x == 0 || y == 0 || !z.is_finite() ? z : End::fma(x, y, z, rounding);
                };
                result = hull(result, of(corner(c.low_, down), corner(c.high_, up)));
            }
        }
        return result;
    }

    static Interval max(const Interval& a, const Interval& b) {
        if (a.is_empty() || b.is_empty()) return empty();
        return of(std::max(a.low_, b.low_), std::max(a.high_, b.high_));
    }
    static Interval min(const Interval& a, const Interval& b) { return -max(-a, -b); }
    static Interval abs(const Interval& x) { return hull(x.from_zero(), (-x).from_zero()); }
    static Interval square(const Interval& x) { return abs(x) * abs(x); }
    static Interval sqrt(const Interval& x) { return x.from_zero().increasing(End::sqrt); }
    static Interval exp(const Interval& x) { return x.increasing(End::exp); }
    static Interval log(const Interval& x) { return x.high_ <= 0 ? empty() : x.from_zero().increasing(End::log); }
    static Interval tanh(const Interval& x) { return x.increasing(End::tanh); }
    static Interval erf(const Interval& x) { return x.increasing(End::erf); }
    static Interval sin(const Interval& x) { return x.wave(End::sin, End::cos); }
    static Interval cos(const Interval& x) {
        return x.wave(End::cos, [](const End& at, Rounding rounding) { return End::sin(-at, rounding); });
    }

    friend Outcome operator<(const Interval& a, const Interval& b) {
        return {a.high_ < b.low_, a.low_ < b.high_, !(a.high_ < b.low_)};
    }
    friend Outcome operator<=(const Interval& a, const Interval& b) {
        return {a.high_ <= b.low_, a.low_ <= b.high_, !(a.high_ <= b.low_)};
    }
    friend Outcome operator>(const Interval& a, const Interval& b) { return b < a; }
    friend Outcome operator>=(const Interval& a, const Interval& b) { return b <= a; }
    friend Outcome operator==(const Interval& a, const Interval& b) {
        const bool same = a.low_ == b.low_ && a.high_ == b.high_;
        return {same, !intersection(a, b).is_empty(), !same || a.low_ != a.high_};
    }
    friend bool operator!=(const Interval& a, const Interval& b) { return !(a == b).holds; }

    /// The hull of the branches that can be taken.
    static Interval select(const Outcome& outcome, const Interval& a, const Interval& b) {
        return hull(outcome.may_be_true ? a : empty(), outcome.may_be_false ? b : empty());
    }

    /// Such as "[1.000000, 2.000000]". The decimals are rounded to nearest.
    template <class Traits>
    friend std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out, const Interval& x) {
        return out << (x.is_empty() ? "[empty]" : x.ends());
    }

private:
    using Function = End (*)(const End&, Rounding);

    static Interval of(const End& low, const End& high) {
        Interval result;
        result.low_ = low == 0 ? End{} : low;
        result.high_ = high == 0 ? End{} : high;
        return result;
    }
    std::string ends() const {
        return "[" + soft::to_text(dtype_of<End>, &low_) + ", " + soft::to_text(dtype_of<End>, &high_) + "]";
    }

    Interval from_zero() const { return intersection(*this, of(0, End::infinity())); }
    Interval increasing(Function f) const { return is_empty() ? empty() : of(f(low_, down), f(high_, up)); }

    /// `a` over the positive members of `b`.
    static Interval over_positive(const Interval& a, const Interval& b) {
        if (a.is_empty() || b.high_ <= 0) return empty();
        const End least = b.from_zero().low_;
        return of(End::div(a.low_, a.low_ < 0 ? least : b.high_, down),
                  End::div(a.high_, a.high_ > 0 ? least : b.high_, up));
    }

    /// An interval shorter than pi holds a peak only if the slope goes from positive to negative, and a trough only if
    /// it goes the other way. One shorter than a period is taken in halves.
    Interval wave(Function f, Function slope) const {
        if (is_empty()) return empty();
        const End length = End::sub(high_, low_, up);
        if (!(length <= End{3, down})) {
            const End middle = low_ + length / 2;
            if (!(length < 7 && low_ < middle && middle < high_)) return of(-1, 1);
            return hull(of(low_, middle).wave(f, slope), of(middle, high_).wave(f, slope));
        }
        const auto turns = [&](const End& a, const End& b) { return slope(a, up) > 0 && slope(b, down) < 0; };
        return of(turns(high_, low_) ? End{-1} : std::min(f(low_, down), f(high_, down)),
                  turns(low_, high_) ? End{1} : std::max(f(low_, up), f(high_, up)));
    }

    End low_;
    End high_;
};

}  // namespace tenon
