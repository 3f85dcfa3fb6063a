// A floating number taken apart, and the one rounding that puts it together again. `W` is an unsigned integer type.
//
// A result that is not exact is kept rounded to odd: cut short, with its last bit set. With two bits more than the
// format has, that rounds in every direction as the exact result does.
#pragma once

#include <bit>
#include <cstring>

#include "scalar/big.hpp"

namespace tenon::soft {

static_assert(std::endian::native == std::endian::little, "numbers are read as little-endian bytes");

__extension__ using Wide = unsigned __int128;

inline std::int64_t width(std::uint64_t x) { return 64 - std::countl_zero(x); }
inline std::int64_t width(Wide x) {
    const auto high = static_cast<std::uint64_t>(x >> 64);
    return high != 0 ? 64 + width(high) : width(static_cast<std::uint64_t>(x));
}
inline std::int64_t width(const Big& x) { return x.is_zero() ? 0 : std::int64_t{msb(x)} + 1; }

template <class W>
W shift_up(const W& x, std::int64_t by) {
    return x << static_cast<unsigned>(by);
}

/// x 2^by, rounded to odd.
template <class W>
W scaled(const W& x, std::int64_t by) {
    if (by >= 0) return shift_up(x, by);
    if (-by >= width(x)) return W{x != 0 ? 1U : 0U};
    const W kept = x >> static_cast<unsigned>(-by);
    return kept | W{shift_up(kept, -by) != x ? 1U : 0U};
}

/// Plus or minus significand 2^exponent, if it is finite.
template <class W>
struct Number {
    enum class Kind : std::uint8_t { finite, infinite, nan };

    Kind kind = Kind::finite;
    bool negative = false;
    W significand{};
    std::int64_t exponent = 0;

    static Number nan() { return {Kind::nan}; }
    static Number infinity(bool negative) { return {Kind::infinite, negative}; }
    static Number zero(bool negative) { return {Kind::finite, negative}; }

    bool is_nan() const { return kind == Kind::nan; }
    bool is_infinite() const { return kind == Kind::infinite; }
    bool is_zero() const { return kind == Kind::finite && significand == 0; }
    /// The least power of two above it.
    std::int64_t top() const { return exponent + width(significand); }
};

/// The bytes that a number of `bits` takes.
constexpr std::size_t bytes_of(std::uint32_t bits) {
    return bits > 64 ? (bits + 63) / 64 * 8 : std::bit_ceil((bits + 7) / 8);
}

template <class W>
W load(const void* from, std::size_t bytes) {
    W x{};
    if constexpr (std::same_as<W, Big>) {
        mpz_import(x.backend().data(), bytes, -1, 1, 0, 0, from);
    } else {
        std::memcpy(&x, from, std::min(bytes, sizeof x));
    }
    return x;
}

template <class W>
void store(const W& x, void* to, std::size_t bytes) {
    if constexpr (std::same_as<W, Big>) {
        mpz_export(std::memset(to, 0, bytes), nullptr, -1, 1, 0, 0, x.backend().data());
    } else {
        std::memcpy(to, &x, std::min(bytes, sizeof x));
    }
}

/// The layout of a floating type.
struct Format {
    std::int64_t exponent_bits;
    std::int64_t fraction_bits;
    std::size_t bytes;

    constexpr explicit Format(DType type)
        : exponent_bits{static_cast<std::int64_t>(type.exponent_width())},
          fraction_bits{type.bits - 1 - exponent_bits},
          bytes{bytes_of(type.bits)} {}

    constexpr std::int64_t precision() const { return fraction_bits + 1; }
    constexpr std::int64_t bias() const { return (std::int64_t{1} << (exponent_bits - 1)) - 1; }

    template <class W>
    Number<W> decode(const W& bits) const {
        const W high = bits >> static_cast<unsigned>(fraction_bits);
        const W fraction = bits - shift_up(high, fraction_bits);
        const std::int64_t field = static_cast<std::int64_t>(high) & (2 * bias() + 1);
        const bool negative = static_cast<std::int64_t>(high) != field;
        if (field > 2 * bias()) return fraction == 0 ? Number<W>::infinity(negative) : Number<W>::nan();
        return {Number<W>::Kind::finite, negative, field == 0 ? fraction : fraction + shift_up(W{1}, fraction_bits),
                std::max<std::int64_t>(field, 1) - bias() - fraction_bits};
    }

    template <class W>
    W encode(const Number<W>& x, Rounding rounding, Flags& flags) const {
        const auto with_field = [&](std::int64_t field) { return shift_up(static_cast<W>(field), fraction_bits); };
        const W sign = with_field(x.negative ? 2 * bias() + 2 : 0);
        const W infinity = with_field(2 * bias() + 1);
        if (x.is_nan()) return infinity + shift_up(W{1}, fraction_bits - 1);
        if (x.is_infinite()) return sign + infinity;
        if (x.is_zero()) return sign + 0U;

        const bool nearest = rounding == Rounding::nearest_even || rounding == Rounding::nearest_away;
        const bool outward = rounding == (x.negative ? Rounding::downward : Rounding::upward);
        if (const std::int64_t wanted = x.top() - 1 + bias(); wanted <= 2 * bias()) {
            const std::int64_t field = std::max<std::int64_t>(wanted, 1);
            const W guarded = scaled(x.significand, x.exponent - (field - bias() - fraction_bits - 2));
            const auto last = static_cast<unsigned>(guarded & 7U);  // the last place, and two bits below it
            flags.inexact |= (last & 3) != 0;
            flags.underflow |= (last & 3) != 0 && wanted < 1;
            const unsigned nudge = rounding == Rounding::nearest_even ? 1 + (last >> 2) : nearest ? 2 : outward ? 3 : 0;
            const W bits = with_field(field - 1) + (guarded >> 2) + (((last & 3) + nudge) >> 2);
            if (bits < infinity) return sign + bits;
        }
        flags.inexact = flags.overflow = true;
        return sign + infinity - (nearest || outward ? 0U : 1U);
    }

    template <class W>
    Number<W> read(const void* from) const {
        return decode(load<W>(from, bytes));
    }
};

/// a / b to at least `precision` + 2 bits, rounded to odd. It needs room for that many bits more than b has.
template <class W>
Number<W> quotient(const Number<W>& a, const Number<W>& b, std::int64_t precision) {
    const bool negative = a.negative != b.negative;
    if (a.is_nan() || b.is_nan() || (a.is_infinite() && b.is_infinite()) || (a.is_zero() && b.is_zero()))
        return Number<W>::nan();
    if (a.is_infinite() || b.is_zero()) return Number<W>::infinity(negative);
    if (a.is_zero() || b.is_infinite()) return Number<W>::zero(negative);
    const std::int64_t shift = std::max<std::int64_t>(precision + 2 + width(b.significand) - width(a.significand), 0);
    const W dividend = shift_up(a.significand, shift);
    const W whole = dividend / b.significand;
    return {a.kind, negative, whole | W{whole * b.significand != dividend ? 1U : 0U}, a.exponent - b.exponent - shift};
}

/// The value of a finite number.
inline Ratio ratio_of(const Number<Big>& x) {
    const Big top = x.negative ? -x.significand : x.significand;
    return x.exponent >= 0 ? Ratio{shift_up(top, x.exponent)} : Ratio{top} / Ratio{shift_up(Big{1}, -x.exponent)};
}

}  // namespace tenon::soft
