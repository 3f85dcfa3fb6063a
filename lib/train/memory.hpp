// Arrays of float32 or float64 that a run owns, and so may write.
#pragma once

#include <cmath>
#include <cstring>
#include <span>
#include <vector>

#include "tenon/tensor/array.hpp"

namespace tenon::train {

inline std::size_t bytes_in(const Type& type) { return type.dims.size() * (type.dtype.bits / 8); }
inline void* address(const Array& array) { return const_cast<void*>(array.block().get()); }

inline Array zeros(const Type& type) {
    const auto block = tenon::detail::allocate<std::byte>(bytes_in(type));
    std::fill_n(block.get(), bytes_in(type), std::byte{});
    return {type, block};
}

/// Returns `visit(elements)`, for a span of `float` or of `double`.
auto with_elements(const Array& array, const auto& visit) {
    if (array.dtype() == dtype_of<float>) return visit(std::span{static_cast<float*>(address(array)), array.size()});
    return visit(std::span{static_cast<double*>(address(array)), array.size()});
}

inline void read(const Array& from, double* out) {
    with_elements(from, [&](auto elements) { std::ranges::copy(elements, out); });
}

inline void write(const double* from, const Array& to) {
    with_elements(to, [&]<class T>(std::span<T> elements) {
        for (T& element : elements) element = static_cast<T>(*from++);
    });
}

inline double item(const Array& array) {
    return with_elements(array, [](auto elements) -> double { return elements[0]; });
}

inline bool is_finite(const Array& array) {
    return with_elements(array,
                         [](auto all) { return std::ranges::all_of(all, [](auto x) { return std::isfinite(x); }); });
}

/// Overwrites the first arrays of `to`, which have the same types.
inline void overwrite(std::span<const Array> from, std::span<const Array> to) {
    for (std::size_t i = 0; i < from.size(); ++i) std::memcpy(address(to[i]), address(from[i]), bytes_in(to[i].type()));
}

}  // namespace tenon::train
