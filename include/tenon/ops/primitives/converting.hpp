// The primitives whose result has another element type than their operand. Each records the operand's type in `from`.
#pragma once

#include <limits>

#include "tenon/ops/primitives/reductions.hpp"

namespace tenon {

inline constexpr Cause axis_too_long{"an axis of length {} is too long for int indices"};

namespace prim {

/// Each element as `num::cast` converts it. Between real types its exact meaning is the identity.
struct Cast : Base<1> {
    static constexpr std::string_view name = "cast";

    DType from;
    DType to;

    std::string attributes() const { return "to " + to_string(to); }
    static constexpr Inferred shape(const Dims& x) { return x; }
    constexpr DType result() const { return to; }

    Value push(const Site& /*at*/, std::size_t /*i*/, const Value& tangent) const { return dyn::cast(tangent, to); }
    Value pull(const Site& /*at*/, std::size_t /*i*/, const Value& cotangent) const {
        return dyn::cast(cotangent, from);
    }
    constexpr Cast batched(std::size_t /*size*/) const { return *this; }
};

/// The `int` index along `axis` of the first NaN, or else of the first largest element.
struct Argmax : Base<1> {
    static constexpr std::string_view name = "argmax";
    template <class T>
    static constexpr bool computes = std::same_as<decltype(std::declval<T>() < std::declval<T>()), bool>;

    DType from;
    std::size_t axis = 0;
    std::size_t unused = 0;  ///< It fills what a 32-bit target would pad, since attributes are compared as bytes.

    std::string attributes() const { return "axis " + std::to_string(axis); }
    constexpr Inferred shape(const Dims& x) const {
        if (axis < x.rank && x[axis] > std::size_t{std::numeric_limits<int>::max()}) return {axis_too_long, {x[axis]}};
        return Amax{{{}, axis, axis + 1}}.shape(x);
    }
    static constexpr DType result() { return dtype_of<int>; }

    template <class T>
    constexpr void run(const Policy& /*policy*/, Span<int> out, Span<const T> x) const {
        const std::size_t count = x.dims[axis];
        const std::size_t stride = x.dims.size(axis + 1);
        for (std::size_t i = 0, size = out.dims.size(); i < size; ++i) {
            const T* term = x.data + i / stride * count * stride + i % stride;
            std::size_t best = 0;
            for (std::size_t k = 1; k < count; ++k) {
                const T& leader = term[best * stride];
                if (leader == leader && !(term[k * stride] <= leader)) best = k;  // NOLINT(misc-redundant-expression)
            }
            out[i] = static_cast<int>(best);
        }
    }

    static Value push(const Site& /*at*/, std::size_t /*i*/, const Value& /*tangent*/) { return {}; }
    static Value pull(const Site& /*at*/, std::size_t /*i*/, const Value& /*cotangent*/) { return {}; }
    constexpr Argmax batched(std::size_t /*size*/) const { return {{}, from, axis + 1}; }
};

template <class P>
concept Converting = std::same_as<P, Cast> || std::same_as<P, Argmax>;

}  // namespace prim
}  // namespace tenon
