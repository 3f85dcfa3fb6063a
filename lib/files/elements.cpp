// Decoding elements of either byte order.
#include "files/elements.hpp"

#include <fmt/core.h>

#include <array>

#include "tenon/files/bytes.hpp"

namespace tenon::files {
namespace {

static_assert(std::endian::native == std::endian::little);

template <class T>
T load(std::string_view body, std::size_t index, std::endian order) {
    std::array<char, sizeof(T)> bytes{};
    std::copy_n(body.data() + index * sizeof(T), sizeof(T), bytes.begin());
    if (order == std::endian::big) std::ranges::reverse(bytes);
    if constexpr (std::same_as<T, bool>) {
        return bytes[0] != 0;
    } else {
        return std::bit_cast<T>(bytes);
    }
}

float widen(std::uint32_t word, Encoding::Narrow format) {
    if (format == Encoding::Narrow::bfloat16) return std::bit_cast<float>(word << 16);
    const std::uint32_t exponent = word >> 10 & 0x1f;
    const std::uint32_t fraction = word & 0x3ff;
    const float magnitude =
        exponent == 0 ? static_cast<float>(fraction) * 0x1p-24F
                      : std::bit_cast<float>((exponent == 0x1f ? 0xff : exponent + 112) << 23 | fraction << 13);
    return word >> 15 == 0 ? magnitude : -magnitude;
}

}  // namespace

void require_rank(const std::string& source, std::size_t rank) {
    if (rank > max_rank) fail(fmt::format("{}: rank {} is above the limit of {}", source, rank, max_rank));
}

Array decode(const std::string& source, std::string_view body, const Encoding& encoding, const Dims& dims,
             const std::shared_ptr<const void>& owner) {
    const bool narrow = encoding.narrow != Encoding::Narrow::no;
    std::size_t bytes = narrow ? 2 : encoding.dtype.bits / 8;
    // An empty axis counts as 1 here, so that it cannot excuse lengths that no file could fill.
    for (std::size_t most = bytes; const std::size_t length : dims) {
        if (__builtin_mul_overflow(most, std::max<std::size_t>(length, 1), &most) || most > size_limit)
            fail(fmt::format("{}: the shape {} is too large; the limit is {} bytes", source, to_string(dims),
                             size_limit));
        bytes *= length;
    }
    if (bytes != body.size()) {
        fail(fmt::format("{}: {}{} takes {} bytes, but the file has {}", source,
                         narrow ? "float16" : to_string(encoding.dtype), to_string(dims), bytes, body.size()));
    }
    const std::size_t count = dims.size();
    if (narrow) {
        return Array::build<float>(dims, [&](float* out) {
            for (std::size_t i = 0; i < count; ++i)
                out[i] = widen(load<std::uint16_t>(body, i, encoding.order), encoding.narrow);
        });
    }
    Array array;
    const auto read = [&]<class T>(T /*zero*/) {
        const bool as_stored = !std::same_as<T, bool> && (sizeof(T) == 1 || encoding.order == std::endian::native);
        if (owner && as_stored && reinterpret_cast<std::uintptr_t>(body.data()) % alignof(T) == 0) {
            array = {{encoding.dtype, dims}, {owner, body.data()}};
            return;
        }
        array = Array::build<T>(dims, [&](T* out) {
            if (as_stored) return void(std::copy_n(body.data(), body.size(), reinterpret_cast<char*>(out)));
            for (std::size_t i = 0; i < count; ++i) out[i] = load<T>(body, i, encoding.order);
        });
    };
    if (!visit_builtin(encoding.dtype, read))
        fail(fmt::format("{}: cannot read {}", source, to_string(encoding.dtype)));
    return array;
}

std::string_view bytes_of(const Array& array) {
    if (!visit_builtin(array.dtype(), [](auto /*zero*/) {}))
        fail("a file cannot hold " + to_string(array.dtype()) + "; cast it to a built-in type");
    return {static_cast<const char*>(array.block().get()), array.size() * (array.dtype().bits / 8)};
}

}  // namespace tenon::files
