// One SIMD register as a number type, so that the scalar definitions of the primitives run on it unchanged.
#pragma once

#include <hwy/highway.h>

#include <cstring>

#include "backend/cpu/kernels.hpp"
#include "tenon/scalar/arithmetic.hpp"

namespace tenon::backend::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <Native T>
struct Lanes {
    using Lane = T;
    using Tag = hn::ScalableTag<T>;
    using Mask = hn::Mask<Tag>;
    static constexpr Tag tag{};
    static constexpr std::size_t count = hn::MaxLanes(tag);

    hn::Vec<Tag> raw;

    Lanes() = default;
    Lanes(hn::Vec<Tag> vector) : raw{vector} {}
    explicit Lanes(T value) : raw{hn::Set(tag, value)} {}

    static Lanes load(const T* from) { return hn::LoadU(tag, from); }
    void store(T* to) const { hn::StoreU(raw, tag, to); }

    /// The first `length` lanes. No other memory is touched.
    static Mask first(std::size_t length) { return hn::FirstN(tag, length); }
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
    static Lanes load(const T* from, std::size_t length) { return hn::MaskedLoad(first(length), tag, from); }
    void store(T* to, std::size_t length) const {
        if constexpr (HWY_TARGET == HWY_AVX2) {
            store_by_halves(tag, raw, to, length);  // its masked store is slow on AMD's processors
        } else {
            hn::BlendedStore(raw, first(length), tag, to);
        }
    }
    template <class Part>
    static void store_by_halves(Part part, hn::Vec<Part> vector, T* to, std::size_t length) {
        constexpr std::size_t whole = hn::MaxLanes(Part{});
        if (length == whole) return hn::StoreU(vector, part, to);
        if constexpr (whole > 1) {
            constexpr hn::Half<Part> half;
            const bool lower = length >= whole / 2;
            if (lower) hn::StoreU(hn::LowerHalf(half, vector), half, to);
            store_by_halves(half, lower ? hn::UpperHalf(half, vector) : hn::LowerHalf(half, vector),
                            lower ? to + whole / 2 : to, length % (whole / 2));
        }
    }
#else
    static Lanes load(const T* from, std::size_t length) {
        if (count == 1 || length == count) return load(from);
        T whole[count]{};
        std::memcpy(whole, from, length * sizeof(T));
        return load(whole);
    }
    void store(T* to, std::size_t length) const {
        if (count == 1 || length == count) return store(to);
        T whole[count];
        store(whole);
        std::memcpy(to, whole, length * sizeof(T));
    }
#endif

    Lanes operator-() const { return hn::Neg(raw); }
    Lanes operator+(Lanes other) const { return hn::Add(raw, other.raw); }
    Lanes operator-(Lanes other) const { return hn::Sub(raw, other.raw); }
    Lanes operator*(Lanes other) const { return hn::Mul(raw, other.raw); }
    Lanes operator/(Lanes other) const { return hn::Div(raw, other.raw); }
    Mask operator<(Lanes other) const { return hn::Lt(raw, other.raw); }
    Mask operator<=(Lanes other) const { return hn::Le(raw, other.raw); }
    Mask operator==(Lanes other) const { return hn::Eq(raw, other.raw); }

    static Lanes select(Mask mask, Lanes a, Lanes b) { return hn::IfThenElse(mask, a.raw, b.raw); }

#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
    // As in `num`, in fewer instructions: the processor's own give their second operand for a tie or a NaN.
    static Lanes max(Lanes a, Lanes b) { return hn::IfThenElse(hn::Eq(b.raw, b.raw), hn::Max(b.raw, a.raw), b.raw); }
    static Lanes min(Lanes a, Lanes b) { return hn::IfThenElse(hn::Eq(b.raw, b.raw), hn::Min(b.raw, a.raw), b.raw); }
    static Lanes abs(Lanes x) { return hn::Abs(x.raw); }
#endif

    static Lanes copysign(Lanes size, Lanes x) { return hn::CopySign(size.raw, x.raw); }
    static bool any(Mask mask) { return !hn::AllFalse(tag, mask); }

    /// `function` of each lane in turn, for rare inputs that have no vector formula.
    static Lanes each(Lanes x, auto function) {
        T lanes[count];
        x.store(lanes);
        for (T& lane : lanes) lane = function(lane);
        return load(lanes);
    }

#if HWY_TARGET == HWY_SCALAR
    // Highway's own are not correctly rounded on this target.
    static Lanes sqrt(Lanes x) { return Lanes{std::sqrt(hn::GetLane(x.raw))}; }
    static Lanes fma(Lanes a, Lanes b, Lanes c) {
        return Lanes{std::fma(hn::GetLane(a.raw), hn::GetLane(b.raw), hn::GetLane(c.raw))};
    }
#else
    static_assert(HWY_NATIVE_FMA);
    static Lanes sqrt(Lanes x) { return hn::Sqrt(x.raw); }
    static Lanes fma(Lanes a, Lanes b, Lanes c) { return hn::MulAdd(a.raw, b.raw, c.raw); }
#endif

    template <int By>
    static Lanes edit_bits(Lanes x, num::Bits<T> keep, num::Bits<T> set) {
        constexpr hn::RebindToUnsigned<Tag> words;
        auto bits = hn::BitCast(words, x.raw);
        if constexpr (By > 0) bits = hn::ShiftLeft<By>(bits);
        if constexpr (By < 0) bits = hn::ShiftRight<-By>(bits);
        return hn::BitCast(tag, hn::Or(hn::And(bits, hn::Set(words, keep)), hn::Set(words, set)));
    }
};

/// A tile with its element type.
template <Native T>
struct Matrix {
    T* data;
    std::size_t row_stride;
    std::size_t column_stride;

    Matrix(const Tile& tile)
        : data{reinterpret_cast<T*>(tile.data)}, row_stride{tile.row_stride}, column_stride{tile.column_stride} {}

    T* at(std::size_t row, std::size_t column) const { return data + row * row_stride + column * column_stride; }
};

/// Calls `visit(i)` for each i below `Count`, unrolled, so that arrays indexed by it stay in registers.
template <std::size_t Count>
void unrolled(auto visit) {
    [&]<std::size_t... I>(std::index_sequence<I...>) { (visit(I), ...); }(std::make_index_sequence<Count>{});
}

}  // namespace tenon::backend::cpu::HWY_NAMESPACE
