// The headers that inference.cpp emits. compare.py builds this for the processor at hand.
#include "dense16.hpp"
#include "dense32.hpp"
#include "dense64.hpp"
#include "dense8.hpp"
#include "gru16.hpp"
#include "gru32.hpp"
#include "gru64.hpp"
#include "gru8.hpp"
#include "timing.hpp"

namespace {

template <std::size_t Width, auto Dense, auto Gru, class DenseWorkspace, class GruWorkspace>
void time_width(const std::string& route, DenseWorkspace dense, GruWorkspace gru, const auto&... modes) {
    alignas(64) std::array<float, Width> x{};
    alignas(64) std::array<float, Width> y{};
    alignas(64) std::array<float, Width> memory{};
    for (std::size_t i = 0; i < Width; ++i) x[i] = static_cast<float>(i % 7) / 4 - 0.8F;
    const auto expose = [&] { asm volatile("" : : "r"(&x), "r"(&y) : "memory"); };
    bench::time(route + "dense/" + std::to_string(Width), [&] { Dense(modes..., dense, x, y), expose(); });
    bench::time(route + "gru/" + std::to_string(Width), [&] { Gru(modes..., gru, x, memory, y, memory), expose(); });
}

}  // namespace

int main() {
    const tenon::StandardArithmetic modes;
    time_width<8, dense8::run_under, gru8::run_under>("", dense8::Workspace{}, gru8::Workspace{}, modes);
    time_width<16, dense16::run_under, gru16::run_under>("", dense16::Workspace{}, gru16::Workspace{}, modes);
    time_width<32, dense32::run_under, gru32::run_under>("", dense32::Workspace{}, gru32::Workspace{}, modes);
    time_width<64, dense64::run_under, gru64::run_under>("", dense64::Workspace{}, gru64::Workspace{}, modes);
    time_width<8, dense8::run, gru8::run>("run/", dense8::Workspace{}, gru8::Workspace{});
    time_width<16, dense16::run, gru16::run>("run/", dense16::Workspace{}, gru16::Workspace{});
    time_width<32, dense32::run, gru32::run>("run/", dense32::Workspace{}, gru32::Workspace{});
    time_width<64, dense64::run, gru64::run>("run/", dense64::Workspace{}, gru64::Workspace{});
}
