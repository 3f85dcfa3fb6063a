// Handing large eager operations to the library's SIMD kernels, in a program that links it.
#pragma once

#include <span>
#include <string_view>

#include "tenon/ops/primitive.hpp"

namespace tenon::detail {

struct EagerOperand {
    const void* data;
    const Dims* dims;
};

/// Computes the primitive with this name and these attributes as a Plan would, which gives the reference kernel's
/// bits. Returns false if it has not. Without the library its address is null.
[[gnu::weak]] bool run_tuned(std::string_view name, std::string_view attributes, DType dtype, void* out,
                             std::span<const EagerOperand> in);

/// Does nothing. It lies beside `run_tuned`, and naming it makes the linker take both.
void link_tuned();

/// Whether a call of the library costs less than the reference kernel's work.
template <prim::Primitive P, class T>
constexpr bool is_worth_tuning(const P& primitive, const Dims& out, const auto&... in) {
    if constexpr (!Native<T> || P::indexed || requires { primitive.title(); }) {
        return false;
    } else if constexpr (requires { P::bilinear; }) {
        return out.size() * primitive.terms(in...) >= 256;
    } else {
        constexpr std::size_t least = requires { P::accuracy; } || requires { P::normalises; } ? 32 : 512;
        return std::max({out.size(), in.size()...}) >= least;
    }
}

template <prim::Primitive P, Native T>
bool ran_tuned(const P& primitive, T* out, std::initializer_list<EagerOperand> in) {
    const std::string_view attributes{reinterpret_cast<const char*>(&primitive), std::is_empty_v<P> ? 0 : sizeof(P)};
    return run_tuned != nullptr && run_tuned(P::name, attributes, dtype_of<T>, out, {in.begin(), in.size()});
}

}  // namespace tenon::detail
