// Choosing an instruction set at run time.
#include <fmt/ranges.h>

#include "backend/cpu/kernels.hpp"
#include "tenon/backend/executable.hpp"

namespace tenon::backend {
namespace cpu {

// Each is simd/target.cpp, compiled for one instruction set.
extern const Target avx512;
extern const Target avx2;
extern const Target neon;
extern const Target portable;

namespace {

std::vector<const Target*> supported_targets() {
    std::vector<const Target*> targets;
#if defined(__x86_64__)
    // Highway's own test lies in a library that spends milliseconds of every start on calibrating a timer.
    __builtin_cpu_init();
    if (__builtin_cpu_supports("x86-64-v4")) targets.push_back(&avx512);
    if (__builtin_cpu_supports("x86-64-v3")) targets.push_back(&avx2);
#elif defined(__aarch64__)
    targets.push_back(&neon);
#endif
    targets.push_back(&portable);
    return targets;
}

}  // namespace

const Target& find_target(std::string_view name) {
    for (const Target* target : supported_targets()) {
        if (name.empty() || name == target->name) return *target;
    }
    fail(fmt::format("there is no SIMD target '{}' here; choose from {}", name, fmt::join(simd_targets(), ", ")));
}

}  // namespace cpu

std::vector<std::string> simd_targets() {
    std::vector<std::string> names;
    for (const cpu::Target* target : cpu::supported_targets()) names.emplace_back(target->name);
    return names;
}

}  // namespace tenon::backend
