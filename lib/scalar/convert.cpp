// Conversion between any two element types, with its flags.
#include "scalar/number.hpp"
#include "tenon/scalar/cast.hpp"
#include "tenon/scalar/environment.hpp"
#include "tenon/shape/error.hpp"

namespace tenon::soft {
namespace {

using Kind = DType::Kind;

bool is_floating(DType type) { return type.kind == Kind::hardware_float || type.kind == Kind::software_float; }

/// The type of an interval's ends; any other type itself.
DType end_type(DType type) {
    return type.kind == Kind::interval ? DType{Kind::software_float, type.bits, type.exponent_bits} : type;
}

std::uint64_t all_ones(std::uint32_t bits) { return ~std::uint64_t{0} >> (64 - bits); }

/// Exact, but for a rational, which is rounded to odd at `precision` + 2 bits or more.
template <class W>
Number<W> read(DType type, const void* in, std::int64_t precision) {
    constexpr auto finite = Number<W>::Kind::finite;
    if (is_floating(type)) return Format{type}.read<W>(in);
    if constexpr (std::same_as<W, Big>) {
        if (type.kind == Kind::rational) {
            const Ratio& x = Rational::Fraction::of(*static_cast<const Rational*>(in));
            return quotient<Big>({finite, x < 0, abs(numerator(x))}, {finite, false, denominator(x)}, precision);
        }
    }
    const auto bits = load<std::uint64_t>(in, type.bits / 8);
    const bool negative = type.kind == Kind::signed_integer && bits >> (type.bits - 1) != 0;
    return {finite, negative, W{negative ? -bits & all_ones(type.bits) : bits}};
}

/// The two's complement of `x` in an integer type. A real saturates, and an integer wraps.
template <class W>
std::uint64_t to_integer(const Number<W>& x, bool from_real, DType to, Flags& flags) {
    const bool finite = !x.is_nan() && !x.is_infinite();
    const bool huge = !finite || (!x.is_zero() && x.top() > 64);
    const std::int64_t cut = std::min(-x.exponent, width(x.significand));
    const W whole = huge || x.is_zero() || x.top() <= 0 ? W{0}
                    : cut > 0                           ? x.significand >> static_cast<unsigned>(cut)
                                                        : shift_up(x.significand, x.exponent);
    const auto size = static_cast<std::uint64_t>(whole);
    const bool fractional = !huge && cut > 0 && (size == 0 ? !x.is_zero() : shift_up(whole, cut) != x.significand);
    flags.invalid |= !finite;
    if (to.kind == Kind::boolean) {
        flags.inexact |= !x.is_zero() && (size != 1 || fractional || x.negative);
        return x.is_zero() ? 0 : 1;
    }
    const bool is_signed = to.kind == Kind::signed_integer;
    const std::uint64_t most = all_ones(to.bits - (is_signed ? 1 : 0));
    const std::uint64_t limit = !x.negative ? most : is_signed ? most + 1 : 0;
    const bool outside = huge || size > limit;
    flags.inexact |= outside || fractional;
    if (x.is_nan()) return 0;
    (from_real ? flags.saturated : flags.wrapped) |= outside;
    const std::uint64_t kept = outside && from_real ? limit : size;
    return x.negative ? -kept : kept;
}

template <class W>
void convert_one(DType from, const void* in, DType to, void* out, Rounding rounding, Flags& flags) {
    const Number<W> x = read<W>(from, in, std::max(to.bits, 64U));
    if (is_floating(to)) {
        const Format format{to};
        store(format.encode(x, rounding, flags), out, format.bytes);
    } else if (!to.is_real()) {
        store(to_integer(x, from.is_real(), to, flags), out, to.bits / 8);
    } else if constexpr (std::same_as<W, Big>) {
        if (x.is_nan() || x.is_infinite()) fail(to_text(from, in) + " is not a rational number");
        *static_cast<Rational*>(out) = Rational::Fraction::from(ratio_of(x));
    }
}

void convert_number(DType from, const void* in, DType to, void* out, Rounding rounding, Flags& flags) {
    if (from.kind == Kind::rational && to.kind == Kind::rational) {
        *static_cast<Rational*>(out) = *static_cast<const Rational*>(in);
    } else if (from.kind == Kind::rational || to.kind == Kind::rational || std::max(from.bits, to.bits) > 64) {
        convert_one<Big>(from, in, to, out, rounding, flags);
    } else {
        convert_one<std::uint64_t>(from, in, to, out, rounding, flags);
    }
}

void convert_outward(DType from, const std::byte* in, DType to, std::byte* out, Flags& flags) {
    if (is_floating(from) && Format{from}.read<Big>(in).kind != Number<Big>::Kind::finite)
        fail("no interval holds " + to_text(from, in));
    const std::byte* upper = from.kind == Kind::interval ? in + bytes_of(from.bits) : in;
    convert_number(end_type(from), in, end_type(to), out, Rounding::downward, flags);
    convert_number(end_type(from), upper, end_type(to), out + bytes_of(to.bits), Rounding::upward, flags);
}

/// The processor's own conversions. Returns whether both types are built in.
bool convert_builtin(DType from, const void* in, DType to, void* out, std::size_t count) {
    const StandardArithmetic standard;
    bool done = false;
    visit_builtin(from, [&]<class From>(From /*zero*/) {
        done = visit_builtin(to, [&]<class To>(To /*zero*/) {
            std::transform(static_cast<const From*>(in), static_cast<const From*>(in) + count, static_cast<To*>(out),
                           [](From x) { return num::cast<To>(x); });
        });
    });
    return done;
}

}  // namespace

std::size_t element_bytes(DType type) {
    return type.kind == Kind::rational ? sizeof(Rational) : bytes_of(type.bits) * (type.kind == Kind::interval ? 2 : 1);
}

void convert(DType from, const void* in, DType to, void* out, std::size_t count, Rounding rounding, Flags* flags) {
    if (from.kind == Kind::custom || to.kind == Kind::custom ||
        (from.kind == Kind::interval && to.kind != Kind::interval)) {
        fail("cannot convert " + to_string(from) + " to " + to_string(to));
    }
    const auto* source = static_cast<const std::byte*>(in);
    auto* target = static_cast<std::byte*>(out);
    const std::size_t in_bytes = element_bytes(from);
    const std::size_t out_bytes = element_bytes(to);
    if (is_floating(from) && is_floating(to) && from.bits == to.bits && from.exponent_width() == to.exponent_width()) {
        std::copy_n(source, count * in_bytes, target);
        return;
    }
    if (flags == nullptr && rounding == Rounding::nearest_even && convert_builtin(from, in, to, out, count)) return;

    Flags unused;
    Flags& raised = flags != nullptr ? *flags : unused;
    for (std::size_t i = 0; i < count; ++i, source += in_bytes, target += out_bytes) {
        to.kind == Kind::interval ? convert_outward(from, source, to, target, raised)
                                  : convert_number(from, source, to, target, rounding, raised);
    }
}

}  // namespace tenon::soft
