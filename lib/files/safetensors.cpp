// Safetensors: the length of a JSON header in eight bytes, the header, then little-endian elements.
#include "tenon/files/safetensors.hpp"

#include <fmt/core.h>

#include <boost/endian/conversion.hpp>

#include "files/elements.hpp"
#include "files/json.hpp"
#include "tenon/files/bytes.hpp"

namespace tenon::files {
namespace {

using Json = nlohmann::json;

constexpr const char* metadata_key = "__metadata__";
constexpr const char* version_key = "tenon.format";
constexpr std::string_view version = "1";
constexpr std::size_t length_bytes = 8;
constexpr std::size_t header_limit = 100'000'000;

struct Code {
    std::string_view name;
    Encoding encoding;
};

// A type is written under its first entry.
constexpr Code codes[]{{"F64", {dtype_of<double>}},
                       {"F32", {dtype_of<float>}},
                       {"F16", {dtype_of<float>, Encoding::Narrow::binary16}},
                       {"BF16", {dtype_of<float>, Encoding::Narrow::bfloat16}},
                       {"I64", {dtype_of<std::int64_t>}},
                       {"I32", {dtype_of<std::int32_t>}},
                       {"I16", {dtype_of<std::int16_t>}},
                       {"I8", {dtype_of<std::int8_t>}},
                       {"U64", {dtype_of<std::uint64_t>}},
                       {"U32", {dtype_of<std::uint32_t>}},
                       {"U16", {dtype_of<std::uint16_t>}},
                       {"U8", {dtype_of<std::uint8_t>}},
                       {"BOOL", {dtype_of<bool>}}};

/// `unclaimed` counts down the bytes of `body`, so that tensors which overlap cannot multiply its size.
Array read_tensor(const std::string& source, const Json& entry, std::string_view body, std::size_t& unclaimed) {
    const auto name = entry.at("dtype").get<std::string>();
    const Code* code = std::ranges::find(codes, name, &Code::name);
    if (code == std::end(codes)) fail(fmt::format("{}: the element type {} is not supported", source, name));

    const auto lengths = entry.at("shape").get<std::vector<std::size_t>>();
    require_rank(source, lengths.size());
    Dims dims;
    for (const std::size_t length : lengths) dims.push_back(length);

    const auto [first, last] = entry.at("data_offsets").get<std::pair<std::size_t, std::size_t>>();
    if (first > last || last > body.size()) {
        fail(fmt::format("{}: it lies at bytes {} to {}, but the data has {}; the file may be cut short", source, first,
                         last, body.size()));
    }
    if (last - first > unclaimed) fail(source + ": it overlaps another tensor");
    unclaimed -= last - first;
    return decode(source, body.substr(first, last - first), code->encoding, dims);
}

}  // namespace

NamedArrays read_safetensors(const Path& path) try {
    const auto [file, owner] = read_contents(path);
    if (file.size() <= length_bytes || file[length_bytes] != '{')
        fail(path.text + ": not a safetensors file, which begins with a length and a JSON header");
    const std::size_t length = boost::endian::load_little_u64(reinterpret_cast<const unsigned char*>(file.data()));
    if (length > header_limit)
        fail(fmt::format("{}: its header of {} bytes is above the limit of {}", path.text, length, header_limit));
    if (length > file.size() - length_bytes) fail(path.text + ": the safetensors header is cut short");
    Json header;
    try {
        header = parse_json(file.substr(length_bytes, length));
    } catch (const Error& error) {
        fail(path.text + ", header: " + error.what());
    }

    NamedArrays arrays;
    if (!header[metadata_key].is_null()) header[metadata_key].get_to(arrays.metadata);
    header.erase(metadata_key);
    if (const auto found = arrays.metadata.find(version_key);
        found != arrays.metadata.end() && found->second != version) {
        fail(fmt::format("{}: its format version is {}, but this Tenon reads version {}", path.text, found->second,
                         version));
    }
    const std::string_view body = file.substr(length_bytes + length);
    std::size_t unclaimed = body.size();
    for (const auto& [name, entry] : header.items())
        arrays[name] = read_tensor(fmt::format("{}, tensor '{}'", path.text, name), entry, body, unclaimed);
    return arrays;
} catch (const Json::exception& error) {
    fail(fmt::format("{}: the safetensors header is damaged: {}", path.text, error.what()));
}

void write_safetensors(const Path& path, const NamedArrays& arrays) try {
    if (arrays.contains(metadata_key)) fail(fmt::format("cannot write {}: '{}' is reserved", path.text, metadata_key));
    Json header{{metadata_key, arrays.metadata}};
    header[metadata_key][version_key] = version;

    // Wide elements come first, so that each tensor is aligned.
    std::multimap<std::uint32_t, std::string, std::greater<>> order;
    for (const auto& [name, array] : arrays) order.emplace(array.dtype().bits, name);
    std::size_t offset = 0;
    for (const auto& [bits, name] : order) {
        const Array& array = arrays.at(name);
        const std::size_t first = std::exchange(offset, offset + bytes_of(array).size());
        const Code* code = std::ranges::find(codes, array.dtype(), [](const Code& c) { return c.encoding.dtype; });
        header[name] = {{"dtype", code->name},
                        {"shape", std::vector<std::size_t>(array.dims().begin(), array.dims().end())},
                        {"data_offsets", {first, offset}}};
    }

    std::string file = std::string(length_bytes, '\0') + header.dump();
    file.resize((file.size() + 7) / 8 * 8, ' ');
    boost::endian::store_little_u64(reinterpret_cast<unsigned char*>(file.data()), file.size() - length_bytes);
    file.reserve(file.size() + offset);
    for (const auto& [bits, name] : order) file += bytes_of(arrays.at(name));
    write_bytes(path, file);
} catch (const Json::exception& error) {
    fail(fmt::format("cannot write {}: {}", path.text, error.what()));
}

}  // namespace tenon::files
