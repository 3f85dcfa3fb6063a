// NPY: a magic string, a version, the length of a Python dictionary, that dictionary, then the elements.
#include "tenon/files/npy.hpp"

#include <fmt/format.h>

#include <boost/endian/conversion.hpp>
#include <charconv>

#include "files/elements.hpp"
#include "tenon/files/bytes.hpp"

namespace tenon::files {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
/// NumPy's letter for each `DType::Kind` that it has.
constexpr std::pair<char, DType::Kind> kinds[]{{'b', DType::Kind::boolean},
                                               {'i', DType::Kind::signed_integer},
                                               {'u', DType::Kind::unsigned_integer},
                                               {'f', DType::Kind::hardware_float}};

/// The header from the value of `key` on.
std::string_view value_of(const Path& path, std::string_view header, std::string_view key) {
    const std::size_t first = header.find_first_not_of(": ", header.find(':', header.find(key)));
    if (first == std::string_view::npos) fail(fmt::format("{}: the NPY header lacks '{}'", path.text, key));
    return header.substr(first);
}

Encoding encoding_in(const Path& path, std::string_view header) {
    const std::string_view value = value_of(path, header, "descr");
    const std::string_view code = value.substr(1, value.find(value[0], 1) - 1);
    if (code.size() == 3 && std::string_view{"1248"}.find(code[2]) != std::string_view::npos) {
        const std::endian order = code[0] == '>' ? std::endian::big : std::endian::little;
        if (code.ends_with("f2")) return {dtype_of<float>, Encoding::Narrow::binary16, order};
        for (const auto& [letter, kind] : kinds) {
            if (letter == code[1])
                return {.dtype = {kind, 8 * static_cast<std::uint32_t>(code[2] - '0')}, .order = order};
        }
    }
    fail(fmt::format("{}: it holds {}, but only bools, integers and floats of up to 64 bits are read", path.text,
                     value[0] == '[' ? "records" : fmt::format("'{:.20}'", code)));
}

Dims shape_in(const Path& path, std::string_view header) {
    std::string_view rest = value_of(path, header, "shape");
    for (Dims dims;;) {
        rest.remove_prefix(std::min(rest.find_first_not_of("(, L"), rest.size()));
        if (rest.starts_with(')')) return dims;
        std::size_t length = 0;
        const auto [end, error] = std::from_chars(rest.begin(), rest.end(), length);
        if (error != std::errc{}) fail(path.text + ": the shape in the NPY header is damaged");
        require_rank(path.text, dims.rank + 1);
        dims.push_back(length);
        rest = {end, rest.end()};
    }
}

/// From elements whose first axis varies fastest.
Array to_row_major(const Array& stored) {
    const Dims& dims = stored.dims();
    const std::string_view from = bytes_of(stored);
    const std::size_t width = stored.dtype().bits / 8;
    const auto block = tenon::detail::allocate<char>(from.size());
    Dims strides;
    for (std::size_t axis = 0; axis < dims.rank; ++axis) strides.push_back(dims.size(axis + 1) * width);
    for (std::size_t i = 0; i * width < from.size(); ++i) {
        std::size_t offset = 0;
        for (std::size_t axis = 0, rest = i; axis < dims.rank; rest /= dims[axis++])
            offset += rest % dims[axis] * strides[axis];
        std::copy_n(from.data() + i * width, width, block.get() + offset);
    }
    return {stored.type(), block};
}

}  // namespace

Array read_npy(const Path& path) {
    const auto [file, owner] = read_contents(path);
    if (file.starts_with("PK")) fail(path.text + ": it is a zip archive such as NPZ; unzip it, and read one NPY file");
    if (!file.starts_with(magic) || file.size() < 12)
        fail(path.text + ": not an NPY file, which begins with \\x93NUMPY");
    const auto* start = reinterpret_cast<const unsigned char*>(file.data());
    const int version = start[6];
    if (version < 1 || version > 3)
        fail(fmt::format("{}: its NPY version is {}, but 1 to 3 are read", path.text, version));
    const std::size_t length =
        version == 1 ? boost::endian::load_little_u16(start + 8) : boost::endian::load_little_u32(start + 8);
    const std::string_view rest = file.substr(version == 1 ? 10 : 12);
    if (length > rest.size()) fail(path.text + ": the NPY header is cut short");

    const std::string_view header = rest.substr(0, length);
    const Encoding encoding = encoding_in(path, header);
    const Array stored = decode(path.text, rest.substr(length), encoding, shape_in(path, header), owner);
    return value_of(path, header, "fortran_order").starts_with("True") ? to_row_major(stored) : stored;
}

void write_npy(const Path& path, const Array& array) {
    const std::string_view body = bytes_of(array);
    const DType dtype = array.dtype();
    std::string header =
        fmt::format("{{'descr': '{}{}{}', 'fortran_order': False, 'shape': ({}{}), }}", dtype.bits == 8 ? '|' : '<',
                    std::ranges::find(kinds, dtype.kind, [](const auto& entry) { return entry.second; })->first,
                    dtype.bits / 8, fmt::join(array.dims(), ", "), array.dims().rank == 1 ? "," : "");
    header.append(63 - (10 + header.size()) % 64, ' ').push_back('\n');  // the elements start at a multiple of 64
    std::string file{magic};
    file += {1, 0, static_cast<char>(header.size() % 256), static_cast<char>(header.size() / 256)};
    write_bytes(path, file.append(header).append(body));
}

}  // namespace tenon::files
