// Decoding tensors, from the model's own file or from the files beside it.
#include "exchange/onnx/tensors.hpp"

#include <fmt/core.h>

#include <bit>
#include <charconv>
#include <filesystem>
#include <fstream>

#include "tenon/ir/arithmetic.hpp"

namespace tenon::onnx {
namespace {

namespace fs = std::filesystem;
using proto::TensorProto;

static_assert(std::endian::native == std::endian::little, "ONNX stores little-endian elements");

constexpr std::uint64_t sharing_limit = 4;

struct External {
    fs::path file;
    std::uint64_t offset = 0;
};

External locate(const TensorProto& tensor, Folder& folder, std::size_t bytes) {
    std::map<std::string, std::string> entries;
    for (const auto& entry : tensor.external_data()) entries[entry.key()] = entry.value();
    const auto number = [&](const std::string& key, std::uint64_t value) {
        const std::string& text = entries[key];
        const char* end = text.data() + text.size();
        if (const auto read = std::from_chars(text.data(), end, value);
            !text.empty() && (read.ptr != end || read.ec != std::errc{}))
            fail("its external " + key + " is not a number");
        return value;
    };
    const std::string& location = entries["location"];
    std::error_code error;
    const fs::path root = fs::canonical(folder.path.empty() ? "." : folder.path, error);
    const auto require_inside = [&](const fs::path& file) {
        if (const fs::path relative = file.lexically_relative(root); relative.empty() || *relative.begin() == "..")
            fail("its external data " + location + " lies outside the model's folder");
    };
    // By its name first, so that no message tells whether a file outside exists; then with links followed.
    require_inside((root / location).lexically_normal());
    External external{fs::canonical(root / location, error), number("offset", 0)};
    if (error) fail(fmt::format("cannot read its external data {}: {}", location, error.message()));
    require_inside(external.file);
    const std::uint64_t size = fs::file_size(external.file, error);
    if (error || external.offset > size || size - external.offset < bytes || number("length", bytes) != bytes) {
        fail(fmt::format("its external data {} does not hold its {} bytes", location, bytes));
    }
    const std::uint64_t total = folder.bytes_read[external.file] += bytes;
    if (total / sharing_limit > size)
        fail(fmt::format("the tensors in {} overlap by more than {} times its size", location, sharing_limit));
    return external;
}

template <class T, class Field>
Array elements(const TensorProto& tensor, const Field& field, Folder& folder) {
    const Dims dims = dims_of({tensor.dims().begin(), tensor.dims().end()});
    const std::size_t bytes = dims.size() * sizeof(T);
    if (tensor.data_location() == TensorProto::EXTERNAL) {
        const External external = locate(tensor, folder, bytes);
        return Array::build<T>(dims, [&](T* out) {
            std::ifstream file{external.file, std::ios::binary};
            file.seekg(static_cast<std::streamoff>(external.offset))
                .read(reinterpret_cast<char*>(out), static_cast<std::streamsize>(bytes));
            if (!file) fail("cannot read its external data " + external.file.string());
        });
    }
    const std::size_t held =
        tensor.has_raw_data() ? tensor.raw_data().size() : static_cast<std::size_t>(field.size()) * sizeof(T);
    if (held != bytes) fail(fmt::format("its shape {} takes {} bytes, but it holds {}", to_string(dims), bytes, held));
    return Array::build<T>(dims, [&](T* out) {
        if (tensor.has_raw_data()) {
            std::copy_n(tensor.raw_data().data(), bytes, reinterpret_cast<char*>(out));
        } else {
            std::ranges::transform(field, out, [](auto x) { return static_cast<T>(x); });
        }
    });
}

}  // namespace

Stored stored(const Array& array) {
    if (array.dtype().is_real()) return {array, Item::real};
    return {ir::arithmetic<double>().convert(array), array.dtype() == dtype_of<bool> ? Item::boolean : Item::integer};
}

Stored decode(const TensorProto& tensor, Folder& folder) {
    try {
        switch (tensor.data_type()) {
            case TensorProto::FLOAT: return stored(elements<float>(tensor, tensor.float_data(), folder));
            case TensorProto::DOUBLE: return stored(elements<double>(tensor, tensor.double_data(), folder));
            case TensorProto::INT32: return stored(elements<std::int32_t>(tensor, tensor.int32_data(), folder));
            case TensorProto::INT64: return stored(elements<std::int64_t>(tensor, tensor.int64_data(), folder));
            case TensorProto::BOOL:
                return {stored(elements<std::uint8_t>(tensor, tensor.int32_data(), folder)).array, Item::boolean};
            default:
                fail(fmt::format("its element type {} ({}) is not supported", tensor.data_type(),
                                 TensorProto::DataType_Name(tensor.data_type())));
        }
    } catch (const Error& error) {
        fail(fmt::format("tensor '{}': {}", tensor.name(), error.what()));
    }
}

}  // namespace tenon::onnx
