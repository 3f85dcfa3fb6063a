// Random numbers as pure functions of a seed and an index.
#pragma once

#include <cstdint>

namespace tenon::rng {

inline constexpr std::uint64_t golden = 0x9e3779b97f4a7c15;

/// SplitMix64's output function.
constexpr std::uint64_t mix(std::uint64_t x) {
    x += golden;
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
    x = (x ^ x >> 27) * 0x94d049bb133111eb;
    return x ^ x >> 31;
}

/// The seed of the `index`-th independent stream of `seed`.
constexpr std::uint64_t split(std::uint64_t seed, std::uint64_t index) { return mix(seed + index + golden); }

/// The `index`-th 64 bits of a stream.
constexpr std::uint64_t bits(std::uint64_t seed, std::uint64_t index) { return mix(mix(seed) + index); }

/// The `index`-th number of a stream, uniform on [0, 1).
constexpr double unit(std::uint64_t seed, std::uint64_t index) {
    return static_cast<double>(bits(seed, index) & 0xffffffff) * 0x1p-32;
}

}  // namespace tenon::rng
