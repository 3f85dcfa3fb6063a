// IEEE 754 binary floating point of any width, computed in integers.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <compare>
#include <iosfwd>

#include "tenon/scalar/software.hpp"

namespace tenon {

template <unsigned ExponentBits, unsigned FractionBits>
class Binary;

template <unsigned ExponentBits, unsigned FractionBits>
struct ElementTraits<Binary<ExponentBits, FractionBits>> {
    static constexpr DType dtype{DType::Kind::software_float, 1 + ExponentBits + FractionBits, ExponentBits};
};

/// A sign, a biased exponent and a fraction, with subnormals, signed zeros, infinities and NaN. Operators round to
/// nearest, ties to even, whatever the processor's modes are.
template <unsigned ExponentBits, unsigned FractionBits>
class Binary {
    static_assert(ExponentBits >= 2 && ExponentBits <= 24, "a Binary has 2 to 24 exponent bits");
    static_assert(FractionBits >= 1, "a Binary needs a fraction bit to tell NaN from infinity");

    static constexpr unsigned width = 1 + ExponentBits + FractionBits;
    using Word = std::conditional_t<
        (width > 32), std::uint64_t,
        std::conditional_t<(width > 16), std::uint32_t, std::conditional_t<(width > 8), std::uint16_t, std::uint8_t>>>;
    using Words = std::array<Word, (width + 63) / 64>;
    static constexpr bool is_binary32 = ExponentBits == 8 && FractionBits == 23;
    static constexpr Rounding nearest = Rounding::nearest_even;

public:
    /// An unsigned integer; or above 64 bits, an array of 64-bit words with the lowest first.
    using Bits = std::conditional_t<(width > 64), Words, Word>;
    /// The hardware type of this format, or `void`. Where there is one, tensors take their elementary functions from
    /// its polynomials, so that they give a Plan's bits.
    using Lane = std::conditional_t<is_binary32, float,
                                    std::conditional_t<ExponentBits == 11 && FractionBits == 52, double, void>>;

    constexpr Binary() = default;

    /// From any number, rounded once. It is implicit from a built-in type.
    template <soft::Known From>
    constexpr explicit(!std::is_arithmetic_v<From>) Binary(const From& x, Rounding rounding = nearest) {
        if constexpr (std::same_as<From, Lane>) {
            words_ = std::bit_cast<Words>(x);
        } else {
            if constexpr (std::integral<From>) {
                if (x == From{1}) words_ = ones(FractionBits, width - 2);
                if (x == From{0} || x == From{1}) return;
            }
            soft::convert(dtype_of<From>, &x, dtype_of<Binary>, &words_, 1, rounding);
        }
    }

    /// As `num::cast` converts.
    template <soft::Known To>
        requires std::is_arithmetic_v<To>
    explicit operator To() const {
        To result{};
        soft::convert(dtype_of<Binary>, &words_, dtype_of<To>, &result);
        return result;
    }

    constexpr Bits bits() const { return std::bit_cast<Bits>(words_); }
    /// Bits above the sign are ignored.
    static constexpr Binary from_bits(const Bits& bits) { return of(masked(std::bit_cast<Words>(bits), all)); }

    static constexpr Binary infinity() { return of(infinite); }
    static constexpr Binary nan() { return of(ones(FractionBits - 1, width - 1)); }

    constexpr bool is_negative() const { return (words_.back() & sign) != 0; }
    constexpr bool is_nan() const { return compare(size(), infinite) > 0; }
    constexpr bool is_finite() const { return compare(size(), infinite) < 0; }

    /// The operations, each correctly rounded in a chosen direction.
    static Binary add(const Binary& a, const Binary& b, Rounding rounding = nearest) {
        if constexpr (is_binary32) {
            if (rounding == nearest) return of({soft::add32(a.bits(), b.bits())});
        }
        return compute(soft::Operation::add, rounding, a, b);
    }
    static Binary sub(const Binary& a, const Binary& b, Rounding rounding = nearest) { return add(a, -b, rounding); }
    static Binary mul(const Binary& a, const Binary& b, Rounding rounding = nearest) {
        if constexpr (is_binary32) {
            if (rounding == nearest) return of({soft::mul32(a.bits(), b.bits())});
        }
        return compute(soft::Operation::mul, rounding, a, b);
    }
    static Binary fma(const Binary& a, const Binary& b, const Binary& c, Rounding rounding = nearest) {
        if constexpr (is_binary32) {
            if (rounding == nearest) return of({soft::fma32(a.bits(), b.bits(), c.bits())});
        }
        return compute(soft::Operation::fma, rounding, a, b, c);
    }
    static Binary div(const Binary& a, const Binary& b, Rounding rounding = nearest) {
        return compute(soft::Operation::div, rounding, a, b);
    }
    static Binary sqrt(const Binary& x, Rounding r = nearest) { return compute(soft::Operation::sqrt, r, x); }
    static Binary exp(const Binary& x, Rounding r = nearest) { return compute(soft::Operation::exp, r, x); }
    static Binary log(const Binary& x, Rounding r = nearest) { return compute(soft::Operation::log, r, x); }
    static Binary sin(const Binary& x, Rounding r = nearest) { return compute(soft::Operation::sin, r, x); }
    static Binary cos(const Binary& x, Rounding r = nearest) { return compute(soft::Operation::cos, r, x); }
    static Binary tanh(const Binary& x, Rounding r = nearest) { return compute(soft::Operation::tanh, r, x); }
    static Binary erf(const Binary& x, Rounding r = nearest) { return compute(soft::Operation::erf, r, x); }

    /// See `num::edit_bits`.
    template <int By>
    static constexpr Binary edit_bits(const Binary& x, Word keep, Word set) {
        return from_bits(((By >= 0 ? x.bits() << std::max(By, 0) : x.bits() >> std::max(-By, 0)) & keep) | set);
    }

    constexpr Binary operator-() const {
        Binary result = *this;
        result.words_.back() ^= sign;
        return result;
    }
    friend Binary operator+(const Binary& a, const Binary& b) { return add(a, b); }
    friend Binary operator-(const Binary& a, const Binary& b) { return sub(a, b); }
    friend Binary operator*(const Binary& a, const Binary& b) { return mul(a, b); }
    friend Binary operator/(const Binary& a, const Binary& b) { return div(a, b); }

    /// The zeros are equal, and NaN is unordered.
    friend constexpr std::partial_ordering operator<=>(const Binary& a, const Binary& b) {
        if (a.is_nan() || b.is_nan()) return std::partial_ordering::unordered;
        if (a.is_negative() == b.is_negative()) return (a.is_negative() ? -1 : 1) * compare(a.size(), b.size()) <=> 0;
        if (compare(a.size(), {}) == 0 && compare(b.size(), {}) == 0) return std::partial_ordering::equivalent;
        return b.is_negative() <=> a.is_negative();
    }
    friend constexpr bool operator==(const Binary& a, const Binary& b) { return std::is_eq(a <=> b); }

    /// With six decimals, as tensors of `float` print.
    template <class Traits>
    friend std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out, const Binary& x) {
        return out << soft::to_text(dtype_of<Binary>, &x.words_);
    }

private:
    /// The pattern with bits [first, last) set.
    static constexpr Words ones(unsigned first, unsigned last) {
        Words words{};
        for (unsigned bit = first; bit < last; ++bit) words[bit / 64] |= static_cast<Word>(Word{1} << bit % 64);
        return words;
    }
    static constexpr Words all = ones(0, width);
    static constexpr Words unsigned_part = ones(0, width - 1);
    static constexpr Words infinite = ones(FractionBits, width - 1);
    static constexpr Word sign = ones(width - 1, width).back();

    static constexpr Words masked(Words words, const Words& mask) {
        words.back() &= mask.back();
        return words;
    }
    constexpr Words size() const { return masked(words_, unsigned_part); }
    static constexpr int compare(const Words& a, const Words& b) {
        for (std::size_t i = a.size(); i-- > 0;) {
            if (a[i] != b[i]) return a[i] < b[i] ? -1 : 1;
        }
        return 0;
    }

    static constexpr Binary of(const Words& words) {
        Binary result;
        result.words_ = words;
        return result;
    }
    static Binary compute(soft::Operation operation, Rounding rounding, const Binary& a, const Binary& b = {},
                          const Binary& c = {}) {
        Binary result;
        soft::compute(operation, dtype_of<Binary>, rounding, &result.words_, &a.words_, &b.words_, &c.words_);
        return result;
    }

    Words words_{};
};

/// 8 bits, with infinities and NaN as in the wider formats.
using Binary8 = Binary<5, 2>;
using Binary16 = Binary<5, 10>;
using BFloat16 = Binary<8, 7>;
using Binary32 = Binary<8, 23>;
using Binary64 = Binary<11, 52>;
using Binary128 = Binary<15, 112>;

}  // namespace tenon
