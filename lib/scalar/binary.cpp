// The operations of `Binary`: the algebraic ones in integers, and the others through MPFR.
#include <boost/multiprecision/mpfr.hpp>

#include "scalar/number.hpp"

namespace tenon::soft {
namespace {

/// Exact. It needs room for twice the precision.
template <class W>
Number<W> product(const Number<W>& a, const Number<W>& b) {
    const bool negative = a.negative != b.negative;
    if (a.is_nan() || b.is_nan()) return Number<W>::nan();
    if (a.is_infinite() || b.is_infinite())
        return a.is_zero() || b.is_zero() ? Number<W>::nan() : Number<W>::infinity(negative);
    return {a.kind, negative, a.significand * b.significand, a.exponent + b.exponent};
}

/// Operands have at most 2p bits, and the larger is moved up to 2p + 3. So the smaller loses bits only if it is under
/// an eighth of that, and then at most one leading bit cancels.
template <class W>
Number<W> sum(const Number<W>& a, const Number<W>& b, std::int64_t precision, Rounding rounding) {
    const bool alike = a.negative == b.negative;
    if (a.is_nan() || b.is_nan() || (a.is_infinite() && b.is_infinite() && !alike)) return Number<W>::nan();
    if (a.is_infinite() || (b.is_zero() && (alike || !a.is_zero()))) return a;
    if (b.is_infinite() || (a.is_zero() && !b.is_zero())) return b;
    if (a.is_zero()) return Number<W>::zero(rounding == Rounding::downward);
    const std::int64_t exponent = std::max(a.top(), b.top()) - (2 * precision + 3);
    const W x = scaled(a.significand, a.exponent - exponent);
    const W y = scaled(b.significand, b.exponent - exponent);
    if (!alike && x == y) return Number<W>::zero(rounding == Rounding::downward);
    return {a.kind, x < y ? b.negative : a.negative, alike ? x + y : x < y ? y - x : x - y, exponent};
}

/// Newton's iteration from above falls to the integer root. It needs room for 2p + 4 bits.
template <class W>
Number<W> root(const Number<W>& x, std::int64_t precision) {
    if (x.is_nan() || (x.negative && !x.is_zero())) return Number<W>::nan();
    if (x.is_infinite() || x.is_zero()) return x;
    std::int64_t shift = 2 * precision + 3 - width(x.significand);
    shift += (x.exponent - shift) & 1;
    const W square = shift_up(x.significand, shift);
    W whole = shift_up(W{1}, precision + 2);
    for (W next = (whole + square / whole) >> 1; next < whole; next = (whole + square / whole) >> 1) whole = next;
    return {x.kind, false, whole | W{whole * whole != square ? 1U : 0U}, (x.exponent - shift) / 2};
}

template <class W>
Number<W> algebraic(Operation operation, const Format& format, Rounding rounding, const void* a, const void* b,
                    const void* c) {
    const Number<W> x = format.read<W>(a);
    switch (operation) {
        case Operation::add: return sum(x, format.read<W>(b), format.precision(), rounding);
        case Operation::mul: return product(x, format.read<W>(b));
        case Operation::div: return quotient(x, format.read<W>(b), format.precision());
        case Operation::fma: return sum(product(x, format.read<W>(b)), format.read<W>(c), format.precision(), rounding);
        default: return root(x, format.precision());
    }
}

/// MPFR keeps constants and spare integers for each thread, and does not free them when that ends.
struct CacheOwner {
    ~CacheOwner() { mpfr_free_cache2(MPFR_FREE_LOCAL_CACHE); }
};

Number<Big> elementary(Operation operation, const Number<Big>& x, std::int64_t precision) {
    if (x.is_nan()) return x;
    thread_local const CacheOwner owner;
    boost::multiprecision::mpfr_float_backend<0> holder;
    const mpfr_ptr y = holder.data();  // NOLINT(misc-misplaced-const)
    mpfr_set_prec(y, precision + 2);
    mpfr_set_z_2exp(y, x.significand.backend().data(), x.exponent, MPFR_RNDZ);
    if (x.is_infinite()) mpfr_set_inf(y, 1);
    if (x.negative) mpfr_neg(y, y, MPFR_RNDZ);

    constexpr std::array functions{mpfr_exp, mpfr_log, mpfr_sin, mpfr_cos, mpfr_tanh, mpfr_erf};
    const auto index = static_cast<std::size_t>(operation) - static_cast<std::size_t>(Operation::exp);
    const bool inexact = functions.at(index)(y, y, MPFR_RNDZ) != 0;

    const bool negative = mpfr_signbit(y) != 0;
    if (mpfr_nan_p(y) != 0) return Number<Big>::nan();
    if (mpfr_inf_p(y) != 0) return Number<Big>::infinity(negative);
    Number<Big> result = Number<Big>::zero(negative);
    result.exponent = mpfr_get_z_2exp(result.significand.backend().data(), y);  // the least there is, for zero
    result.significand = abs(result.significand) | Big{inexact ? 1 : 0};
    return result;
}

template <class W>
void write(const Format& format, const Number<W>& x, Rounding rounding, void* out) {
    Flags unused;
    store(format.encode(x, rounding, unused), out, format.bytes);
}

std::uint32_t in_binary32(Operation operation, std::uint32_t a, std::uint32_t b, std::uint32_t c) {
    constexpr Format format{dtype_of<float>};
    constexpr Rounding rounding = Rounding::nearest_even;
    std::uint32_t result = 0;
    write(format, algebraic<std::uint64_t>(operation, format, rounding, &a, &b, &c), rounding, &result);
    return result;
}

}  // namespace

void compute(Operation operation, DType type, Rounding rounding, void* out, const void* a, const void* b,
             const void* c) {
    const Format format{type};
    const std::int64_t room = std::max<std::int64_t>(2 * format.precision() + 4, type.bits);
    if (operation >= Operation::exp) {
        write(format, elementary(operation, format.read<Big>(a), format.precision()), rounding, out);
    } else if (room <= 64) {
        write(format, algebraic<std::uint64_t>(operation, format, rounding, a, b, c), rounding, out);
    } else if (room <= 128) {
        write(format, algebraic<Wide>(operation, format, rounding, a, b, c), rounding, out);
    } else {
        write(format, algebraic<Big>(operation, format, rounding, a, b, c), rounding, out);
    }
}

[[gnu::flatten]] std::uint32_t add32(std::uint32_t a, std::uint32_t b) { return in_binary32(Operation::add, a, b, 0); }

[[gnu::flatten]] std::uint32_t mul32(std::uint32_t a, std::uint32_t b) { return in_binary32(Operation::mul, a, b, 0); }

[[gnu::flatten]] std::uint32_t fma32(std::uint32_t a, std::uint32_t b, std::uint32_t c) {
    return in_binary32(Operation::fma, a, b, c);
}

std::string to_text(DType type, const void* number) {
    const Number<Big> x = Format{type}.read<Big>(number);
    if (x.is_nan()) return "nan";
    const std::string sign = x.negative ? "-" : "";
    if (x.is_infinite()) return sign + "inf";
    const Big quarters = scaled(Big{x.significand * 1'000'000}, x.exponent + 2);
    std::string digits = Big{(quarters + 1 + (quarters >> 2 & 1)) >> 2}.str();
    digits.insert(0, 7 - std::min<std::size_t>(digits.size(), 7), '0');
    return sign + digits.insert(digits.size() - 6, ".");
}

}  // namespace tenon::soft
