// How the benchmarks time a call, and print it: engine, case, microseconds. compare.py reads those lines.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <iostream>
#include <string>
#include <vector>

namespace bench {

/// Whether the case is wanted: the variable CASES, if it is set, holds a part of its name.
inline bool wanted(const std::string& name) {
    const char* part = std::getenv("CASES");  // NOLINT(concurrency-mt-unsafe)
    return part == nullptr || name.find(part) != std::string::npos;
}

/// The median over 50 ms, and at least five samples, after a first call. A sample repeats a short call.
double median_microseconds(auto&& call) {
    const auto sample = [&](std::size_t calls) {
        const auto start = std::chrono::steady_clock::now();
        for (std::size_t i = 0; i < calls; ++i) {
            if constexpr (std::is_void_v<decltype(call())>) {
                call();
            } else {
                const auto result = call();
                asm volatile("" : : "r"(&result) : "memory");
            }
        }
        return std::chrono::duration<double, std::micro>{std::chrono::steady_clock::now() - start}.count();
    };
    sample(1);
    std::size_t calls = 1;
    while (sample(calls) < 100) calls *= 2;
    std::vector<double> times;
    for (double total = 0; total < 50'000 || times.size() < 5;) total += times.emplace_back(sample(calls));
    std::ranges::sort(times);
    return times[times.size() / 2] / static_cast<double>(calls);
}

void time(const std::string& name, auto&& call, const char* engine = "tenon") {
    if (wanted(name)) std::cout << engine << ' ' << name << ' ' << median_microseconds(call) << '\n';
}

}  // namespace bench
