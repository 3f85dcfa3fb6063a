// A vector register of floats as a number type, for header-only code, which has no library to pick an instruction set.
#pragma once

#include <algorithm>

#include "tenon/scalar/arithmetic.hpp"

#if defined(__x86_64__) && defined(__AVX2__) && defined(__FMA__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

namespace tenon::num {

/// The most floats that one fused multiply-add takes, under the flags that this file is compiled with.
#if defined(__x86_64__) && defined(__AVX512F__) && defined(__AVX512VL__) && defined(__FMA__)
inline constexpr std::size_t widest_pack = 16;
#elif defined(__x86_64__) && defined(__AVX2__) && defined(__FMA__)
inline constexpr std::size_t widest_pack = 8;
#elif defined(__aarch64__)
inline constexpr std::size_t widest_pack = 4;
#else
inline constexpr std::size_t widest_pack = 1;
#endif

/// The widest pack that `count` elements fill, or 1.
constexpr std::size_t pack_within(std::size_t count) {
    return count < 4 ? 1 : std::min(std::bit_floor(count), widest_pack);
}

namespace detail {

template <class T, std::size_t Width>
struct Register {
    using type [[gnu::vector_size(sizeof(T) * Width)]] = T;
};

}  // namespace detail

/// Each lane gets the bits that a `float` would.
template <std::size_t Width>
struct Pack {
    using Lane = float;
    using Floats = typename detail::Register<float, Width>::type;
    using Words = typename detail::Register<std::uint32_t, Width>::type;
    using Mask = typename detail::Register<std::int32_t, Width>::type;

    Floats raw;

    Pack() = default;
    explicit Pack(float value) : Pack{made([=](std::size_t /*i*/) { return value; })} {}

    /// Lane i is `lane(i)`.
    static Pack made(auto lane) {
        return [&]<std::size_t... I>(std::index_sequence<I...>) {
            return of(Floats{lane(I)...});
        }(std::make_index_sequence<Width>{});
    }
    static Pack load(const float* from) { return of(reinterpret_cast<const Stored*>(from)->raw); }
    void store(float* to) const { reinterpret_cast<Stored*>(to)->raw = raw; }

    Pack operator-() const { return of(-raw); }
    Pack operator+(Pack other) const { return of(raw + other.raw); }
    Pack operator-(Pack other) const { return of(raw - other.raw); }
    Pack operator/(Pack other) const { return hidden(raw / other.raw); }
    Pack operator*(Pack other) const { return hidden(raw * other.raw); }
    Mask operator<(Pack other) const { return raw < other.raw; }
    Mask operator<=(Pack other) const { return raw <= other.raw; }
    Mask operator==(Pack other) const { return raw == other.raw; }

    static Pack select(Mask mask, Pack a, Pack b) { return of(mask ? a.raw : b.raw); }
    static Pack max(Pack a, Pack b) { return extremum<true>(a, b); }
    static Pack min(Pack a, Pack b) { return extremum<false>(a, b); }
    static Pack abs(Pack x) { return edit_bits<0>(x, ~Format<float>::sign_mask, 0); }
    static bool any(Mask mask) {
        std::int32_t found = 0;
        for (std::size_t i = 0; i < Width; ++i) found |= mask[i];
        return found != 0;
    }
    static Pack each(Pack x, auto function) {
        for (std::size_t i = 0; i < Width; ++i) x.raw[i] = function(float{x.raw[i]});
        return x;
    }
    static Pack sqrt(Pack x) { return each(x, num::sqrt<float>); }

    static Pack fma(Pack a, Pack b, Pack c) {
#if defined(__aarch64__)
        return of(vfmaq_f32(c.raw, a.raw, b.raw));
#elif defined(__x86_64__) && defined(__AVX2__) && defined(__FMA__)
        if constexpr (Width == 4) return of(_mm_fmadd_ps(a.raw, b.raw, c.raw));
        if constexpr (Width == 8) return of(_mm256_fmadd_ps(a.raw, b.raw, c.raw));
        if constexpr (Width == 16) return of(_mm512_fmadd_ps(a.raw, b.raw, c.raw));
#else
        return made([&](std::size_t i) { return std::fma(a.raw[i], b.raw[i], c.raw[i]); });
#endif
    }

    template <int By>
    static Pack edit_bits(Pack x, std::uint32_t keep, std::uint32_t set) {
        const auto bits = std::bit_cast<Words>(x.raw);
        return of(std::bit_cast<Floats>((bits << std::max(By, 0) >> std::max(-By, 0) & keep) | set));
    }

private:
    struct [[gnu::packed, gnu::may_alias]] Stored {
        Floats raw;
    };

    static Pack of(Floats floats) {
        Pack pack;
        pack.raw = floats;
        return pack;
    }

    /// As `num::max` or `num::min`. x86's own give their second operand for a tie or a NaN.
    template <bool Greater>
    static Pack extremum(Pack a, Pack b) {
#if defined(__x86_64__) && defined(__AVX2__)
        if constexpr (Greater) {
            asm("vmaxps {%2, %1, %0|%0, %1, %2}" : "=v"(a.raw) : "v"(b.raw), "v"(a.raw));
        } else {
            asm("vminps {%2, %1, %0|%0, %1, %2}" : "=v"(a.raw) : "v"(b.raw), "v"(a.raw));
        }
#else
        a = select(Greater ? a < b : b < a, b, a);
#endif
        return select(b == b, a, b);  // NOLINT(misc-redundant-expression)
    }

    /// As `rounded`.
    static Pack hidden(Floats floats) {
#if defined(__aarch64__)
        asm("" : "+w"(floats));
#elif defined(__x86_64__)
        asm("" : "+v"(floats));
#endif
        return of(floats);
    }
};

}  // namespace tenon::num
