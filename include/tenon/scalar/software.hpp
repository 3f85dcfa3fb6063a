// Arithmetic and conversion on numbers whose type is given as data. The software types are thin covers over these.
#pragma once

#include <cstddef>

#include "tenon/scalar/dtype.hpp"

namespace tenon {

/// The rounding directions of IEEE 754.
enum class Rounding : std::uint8_t { nearest_even, nearest_away, toward_zero, upward, downward };

/// What conversions did to their values.
struct Flags {
    bool inexact = false;    ///< A value changed.
    bool overflow = false;   ///< A finite value rounded past the largest number of a floating type.
    bool underflow = false;  ///< A value below the least normal number changed.
    bool saturated = false;  ///< A real was clamped to an integer type's range.
    bool wrapped = false;    ///< An integer was reduced modulo a power of two.
    bool invalid = false;    ///< NaN or an infinity became an integer.

    friend constexpr bool operator==(const Flags&, const Flags&) = default;
};

namespace soft {

/// An element type whose values the library can read: any but a user's own.
template <class T>
concept Known = Element<T> && (dtype_of<T>.kind != DType::Kind::custom);

/// Converts `count` elements as `num::cast` does, but in the direction `rounding`, and outward to an interval. It
/// raises `flags` and clears none. Fails if a value has no counterpart, such as NaN among the rationals.
void convert(DType from, const void* in, DType to, void* out, std::size_t count = 1,
             Rounding rounding = Rounding::nearest_even, Flags* flags = nullptr);

/// The size of one element of a known type.
std::size_t element_bytes(DType type);

enum class Operation : std::uint8_t { add, mul, div, sqrt, fma, exp, log, sin, cos, tanh, erf };

/// One correctly rounded operation in a floating type. Operands that it does not take are ignored.
void compute(Operation operation, DType type, Rounding rounding, void* out, const void* a, const void* b,
             const void* c);

/// The same, specialised to binary32 and to rounding to nearest.
std::uint32_t add32(std::uint32_t a, std::uint32_t b);
std::uint32_t mul32(std::uint32_t a, std::uint32_t b);
std::uint32_t fma32(std::uint32_t a, std::uint32_t b, std::uint32_t c);

/// A floating number with six decimals.
std::string to_text(DType type, const void* number);

}  // namespace soft
}  // namespace tenon
