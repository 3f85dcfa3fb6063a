// The two primitives that only training needs.
#pragma once

#include "tenon/ops/functions/arithmetic.hpp"
#include "tenon/scalar/random.hpp"

namespace tenon::prim {

/// Uniform noise on [0, 1) in steps of 2^-24, like its first operand in type and shape. It is a pure function of the
/// `int` key [2], the stream and the element's index. A key [leading..., 2] gives each leading index its own noise.
struct Noise : Base<2> {
    static constexpr std::string_view name = "noise";
    static constexpr bool indexed = true;
    template <class T>
    static constexpr bool computes = Real<T>;
    std::uint64_t stream = 0;

    std::string attributes() const { return "stream " + std::to_string(stream); }
    static constexpr Inferred shape(const Dims& x, const Dims& key) {
        if (key.rank == 0) return {rank_too_low, {0, 1}};
        const Inferred fits = same_shape(x.sub(0, key.rank - 1) + Dims{2}, key);
        return fits.ok ? x : fits;
    }
    template <class T>
    constexpr void run(const Policy& /*policy*/, Span<T> out, Span<const T> /*x*/, Span<const int> key) const {
        const std::size_t count = out.dims.size(key.dims.rank - 1);
        for (std::size_t sample = 0; 2 * sample < key.dims.size(); ++sample) {
            const std::uint64_t high = static_cast<std::uint32_t>(key[2 * sample]);
            const std::uint64_t seed =
                rng::split(rng::mix(high << 32 | static_cast<std::uint32_t>(key[2 * sample + 1])), stream);
            for (std::size_t i = 0; i < count; ++i) {
                out[sample * count + i] =
                    static_cast<T>(static_cast<double>(static_cast<int>(rng::mix(seed + i) >> 40)) * 0x1p-24);
            }
        }
    }
    static Value push(const Site& /*at*/, std::size_t /*i*/, const Value& /*tangent*/) { return {}; }
    static Value pull(const Site& /*at*/, std::size_t /*i*/, const Value& /*cotangent*/) { return {}; }
    constexpr Noise batched(std::size_t /*size*/) const { return *this; }
    static bound::Bound enclose(const bound::Bound& x, const bound::Bound& /*key*/) {
        return {dyn::full_like(x.lower, 0), dyn::full_like(x.lower, 1), dyn::full_like(x.lower, 0)};
    }
};

/// The mean over the batch: the one operation that sees the batch axis. For a lone sample it is that sample.
struct BatchMean : Base<1> {
    static constexpr std::string_view name = "batch_mean";
    static constexpr bool linear = true;
    static constexpr bool moves = true;

    static constexpr Inferred shape(const Dims& x) { return x; }
    template <class T>
    static constexpr void run(const Policy& /*policy*/, Span<T> out, Span<const T> x) {
        std::copy_n(x.data, x.dims.size(), out.data);
    }
    static Value pull(const Site& /*at*/, std::size_t /*i*/, const auto& cotangent) {
        return dyn::apply(BatchMean{}, {cotangent});
    }
    static Value batch(const auto& operands) {
        return dyn::broadcast_to(dyn::sum(operands.in[0], 0, 1) / operands.size, operands.in[0].dims());
    }
};

}  // namespace tenon::prim
