// Parsing IDX: two zero bytes, a type code, the rank, then big-endian lengths and elements.
#include "tenon/files/idx.hpp"

#include <fmt/core.h>

#include <boost/endian/conversion.hpp>

#include "files/elements.hpp"
#include "tenon/files/bytes.hpp"

namespace tenon::files {
namespace {

DType element_type(const Path& path, unsigned char code) {
    switch (code) {
        case 0x08: return dtype_of<std::uint8_t>;
        case 0x09: return dtype_of<std::int8_t>;
        case 0x0b: return dtype_of<std::int16_t>;
        case 0x0c: return dtype_of<std::int32_t>;
        case 0x0d: return dtype_of<float>;
        case 0x0e: return dtype_of<double>;
        default: fail(fmt::format("{}: {:#04x} is not an IDX element type", path.text, code));
    }
}

}  // namespace

Array read_idx(const Path& path) {
    const auto [file, owner] = read_contents(path);
    const auto* header = reinterpret_cast<const unsigned char*>(file.data());
    if (file.size() < 4 || header[0] != 0 || header[1] != 0)
        fail(path.text + ": not an IDX file, which begins with two zero bytes, a type and a rank");
    const std::size_t rank = header[3];
    require_rank(path.text, rank);
    if (file.size() < 4 + 4 * rank) fail(path.text + ": the IDX header is cut short");
    Dims dims;
    for (std::size_t axis = 0; axis < rank; ++axis) dims.push_back(boost::endian::load_big_u32(header + 4 + 4 * axis));
    return decode(path.text, file.substr(4 + 4 * rank),
                  {.dtype = element_type(path, header[2]), .order = std::endian::big}, dims, owner);
}

}  // namespace tenon::files
