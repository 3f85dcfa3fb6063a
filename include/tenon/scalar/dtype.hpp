// Element types as values.
#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <type_traits>

#if defined(__FAST_MATH__) || (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__) || defined(__ASSOCIATIVE_MATH__)
#error "Tenon needs IEEE arithmetic: build without -ffast-math and its parts"
#endif

namespace tenon {

/// The element type of a graph node or an `Array`.
struct DType {
    enum class Kind : std::uint32_t {
        boolean,
        signed_integer,
        unsigned_integer,
        hardware_float,
        software_float,
        rational,
        interval,
        custom,  ///< A user's own real type. Its `bits` tell it from another.
    };

    Kind kind = Kind::boolean;
    std::uint32_t bits = 0;           ///< Of an interval, those of one end.
    std::uint64_t exponent_bits = 0;  ///< Of a software float or an interval.

    /// Whether it stands for a real number, and so has derivatives and round-off.
    constexpr bool is_real() const { return kind >= Kind::hardware_float; }
    /// The exponent bits of any floating type.
    constexpr std::uint64_t exponent_width() const {
        return kind != Kind::hardware_float ? exponent_bits : bits == 32 ? 8 : 11;
    }

    friend constexpr bool operator==(const DType&, const DType&) = default;
};

/// Specialise this with a `static constexpr DType dtype` of kind `custom` to make a class an element type.
template <class T>
struct ElementTraits;

template <class T>
    requires std::is_arithmetic_v<T> && (!std::same_as<T, long double>)
struct ElementTraits<T> {
    static constexpr DType dtype{std::same_as<T, bool>    ? DType::Kind::boolean
                                 : std::floating_point<T> ? DType::Kind::hardware_float
                                 : std::is_signed_v<T>    ? DType::Kind::signed_integer
                                                          : DType::Kind::unsigned_integer,
                                 8 * sizeof(T)};
};

/// What a tensor can hold.
template <class T>
concept Element = requires { ElementTraits<T>::dtype; };

template <Element T>
inline constexpr DType dtype_of = ElementTraits<T>::dtype;

/// An element type that stands for real numbers.
template <class T>
concept Real = Element<T> && dtype_of<T>.is_real();

/// The real types that Plans have tuned kernels for.
template <class T>
concept Native = std::same_as<T, float> || std::same_as<T, double>;

/// Such as "float32" or "binary<5, 10>".
inline std::string to_string(DType type) {
    const auto format = [&] {
        return "binary<" + std::to_string(type.exponent_bits) + ", " +
               std::to_string(type.bits - 1 - type.exponent_bits) + ">";
    };
    switch (type.kind) {
        case DType::Kind::boolean: return "bool";
        case DType::Kind::signed_integer: return "int" + std::to_string(type.bits);
        case DType::Kind::unsigned_integer: return "uint" + std::to_string(type.bits);
        case DType::Kind::hardware_float: return "float" + std::to_string(type.bits);
        case DType::Kind::software_float: return format();
        case DType::Kind::interval: return "interval<" + format() + ">";
        case DType::Kind::custom: return "custom" + std::to_string(type.bits);
        case DType::Kind::rational: break;
    }
    return "rational";
}

/// Calls `visit(T{})` with the built-in type that `type` names. Returns whether there is one.
template <std::invocable<float> Visit>
constexpr bool visit_builtin(DType type, Visit visit) {
    const auto among = [&](auto... zero) { return ((type == dtype_of<decltype(zero)> && (visit(zero), true)) || ...); };
    return among(float{}, double{}, bool{}, std::int8_t{}, std::int16_t{}, std::int32_t{}, std::int64_t{},
                 std::uint8_t{}, std::uint16_t{}, std::uint32_t{}, std::uint64_t{});
}

}  // namespace tenon
