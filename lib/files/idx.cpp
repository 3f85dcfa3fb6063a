// Parsing IDX: two zero bytes, a type code, the rank, then big-endian lengths and elements.
#include "tenon/files/idx.hpp"

#include <fmt/core.h>

#include <boost/endian/conversion.hpp>

#include "tenon/files/bytes.hpp"

namespace tenon::files {
namespace {

template <class T>
T big_endian(std::string_view bytes, std::size_t index) {
    return boost::endian::endian_load<T, sizeof(T), boost::endian::order::big>(
        reinterpret_cast<const unsigned char*>(bytes.data()) + index * sizeof(T));
}

template <class T>
Array elements(const Path& path, std::string_view body, const Dims& dims) {
    std::size_t bytes = sizeof(T);
    for (const std::size_t length : dims) {
        if (__builtin_mul_overflow(bytes, length, &bytes))
            fail(fmt::format("{}: the shape {} is too large", path.text, to_string(dims)));
    }
    if (bytes != body.size()) {
        fail(fmt::format("{}: {} takes {} bytes, but the file has {}", path.text, to_string(Type{dtype_of<T>, dims}),
                         bytes, body.size()));
    }
    return Array::build<T>(dims, [&](T* out) {
        for (std::size_t i = 0; i < bytes / sizeof(T); ++i) out[i] = big_endian<T>(body, i);
    });
}

}  // namespace

Array read_idx(const Path& path) {
    const std::string file = read_bytes(path);
    if (file.size() < 4 || file[0] != 0 || file[1] != 0)
        fail(path.text + ": not an IDX file, which begins with two zero bytes, a type and a rank");
    const std::size_t rank = static_cast<unsigned char>(file[3]);
    if (rank > max_rank) fail(fmt::format("{}: rank {} is above the limit of {}", path.text, rank, max_rank));
    if (file.size() < 4 + 4 * rank) fail(path.text + ": the IDX header is cut short");
    Dims dims;
    for (std::size_t axis = 0; axis < rank; ++axis) dims.push_back(big_endian<std::uint32_t>(file, 1 + axis));

    const std::string_view body = std::string_view{file}.substr(4 + 4 * rank);
    switch (file[2]) {
        case 0x08: return elements<std::uint8_t>(path, body, dims);
        case 0x09: return elements<std::int8_t>(path, body, dims);
        case 0x0b: return elements<std::int16_t>(path, body, dims);
        case 0x0c: return elements<std::int32_t>(path, body, dims);
        case 0x0d: return elements<float>(path, body, dims);
        case 0x0e: return elements<double>(path, body, dims);
        default:
            fail(fmt::format("{}: {:#04x} is not an IDX element type", path.text, static_cast<unsigned char>(file[2])));
    }
}

}  // namespace tenon::files
