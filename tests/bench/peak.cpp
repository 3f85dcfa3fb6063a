// The most that one core multiplies and adds in float32, with the widest vectors that the compiler is allowed.
// Prints: peak gflops NUMBER.
#include <utility>

#include "timing.hpp"

int main() {
    using Vector [[gnu::vector_size(__BIGGEST_ALIGNMENT__)]] = float;
    constexpr std::size_t chains = 12;
    constexpr std::size_t rounds = 100'000;
    const volatile float half = 0.5F;
    const double microseconds = bench::median_microseconds([&] {
        const Vector factor = Vector{} + half;
        return [&]<std::size_t... I>(std::index_sequence<I...>) {
            return [&](auto... sums) {
                for (std::size_t i = 0; i < rounds; ++i) ((sums = sums * factor + factor), ...);
                return (sums + ...)[0];
            }(factor * static_cast<float>(I)...);
        }(std::make_index_sequence<chains>{});
    });
    std::cout << "peak gflops " << 2.0 * chains * rounds * sizeof(Vector) / sizeof(float) / microseconds / 1000 << '\n';
}
