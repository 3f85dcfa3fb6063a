// The binary32 error of each elementary function, against the C library's binary64 functions.
#pragma once

#include "tenon/backend/executable.hpp"
#include "tenon/ops/functions.hpp"

namespace tenon::test {

inline double reference(prim::Exp /*f*/, double x) { return std::exp(x); }
inline double reference(prim::Log /*f*/, double x) { return x < 0 ? NAN : std::log(x); }
inline double reference(prim::Sin /*f*/, double x) { return std::sin(x); }
inline double reference(prim::Cos /*f*/, double x) { return std::cos(x); }
inline double reference(prim::Tanh /*f*/, double x) { return std::tanh(x); }
inline double reference(prim::Erf /*f*/, double x) { return std::erf(x); }
inline double reference(prim::Sigmoid /*f*/, double x) { return x > 700 ? 1 : x < -700 ? 0 : 1 / (1 + std::exp(-x)); }
inline double reference(prim::Softplus /*f*/, double x) { return x > 700 ? x : x < -700 ? 0 : std::log1p(std::exp(x)); }

struct Sweep {
    double relative = 0;       ///< The most that |error| - least_normal reaches, in units of 2^-24 |f(x)|.
    std::uint64_t broken = 0;  ///< Inputs outside the declared accuracy, or with a wrong infinity or NaN.
};

/// Tries every `stride`-th bit pattern on a Plan's kernel.
template <class P>
Sweep sweep(P function, std::uint64_t stride) {
    constexpr std::size_t chunk = 4096;
    const Builder builder;
    backend::Executable kernel{
        builder.finish(std::array{dyn::apply(function, {builder.input({dtype_of<float>, {chunk}})})}), {.threads = 1}};
    std::array<float, chunk> xs{};
    std::array<float, chunk> ys{};
    Sweep result;
    for (std::uint64_t first = 0; first < std::uint64_t{1} << 32; first += chunk * stride) {
        for (std::size_t i = 0; i < chunk; ++i)
            xs[i] = std::bit_cast<float>(static_cast<std::uint32_t>(first + i * stride));
        kernel.run(std::array<const void*, 1>{xs.data()}, std::array<void*, 1>{ys.data()});
        for (std::size_t i = 0; i < chunk; ++i) {
            const double exact = reference(function, xs[i]);
            if (!std::isfinite(static_cast<float>(exact))) {
                if (std::isnan(exact) ? !std::isnan(ys[i]) : ys[i] != static_cast<float>(exact)) ++result.broken;
                continue;
            }
            const double error = std::abs(ys[i] - exact);
            if (!(error <= P::accuracy.relative * std::abs(exact) + P::accuracy.absolute)) ++result.broken;
            const double excess = (error - bound::least_normal) * 0x1p24;
            if (excess > result.relative * std::abs(exact)) result.relative = excess / std::abs(exact);
        }
    }
    return result;
}

/// Calls `visit(P{})` for each function that is not correctly rounded.
void for_each_approximation(auto visit) {
    prim::Functions::for_each([&]<class P>(P function) {
        if constexpr (requires { P::accuracy; }) visit(function);
    });
}

}  // namespace tenon::test
